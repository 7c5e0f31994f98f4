from pathlib import Path

import pytest
from huggingface_hub import DatasetCard

from afrocorpus.corpus.licenses import described, terms_of

NC_ND = "no derivatives, non-commercial, credit"


@pytest.mark.parametrize(
    ("license", "terms"),
    [
        ("CC-BY-4.0", "credit"),
        ("cc by", "credit"),
        ("CC-BY-2.5-ZA", "credit"),
        ("CC-BY-3.0/4.0", "credit"),
        ("Apache License, Version 2.0", "credit"),
        ("The MIT licence", "credit"),
        ("Creative Commons Attribution 4.0 International (CC BY 4.0)", "credit"),
        ("CC0-1.0", "no terms"),
        ("Public Domain", "no terms"),
        ("https://creativecommons.org/publicdomain/zero/1.0/", "no terms"),
        ("CC BY-SA 4.0", "share-alike, credit"),
        ("GPL-3.0-or-later", "share-alike, credit"),
        ("cc-by-nc-4.0", "non-commercial, credit"),
        ("Creative Commons: Attribution-Non Commercial 3.0", "non-commercial, credit"),
        ("CC-BY-ND-4.0", "no derivatives, credit"),
        ("CC_BY_NC_ND", NC_ND),
        ("http://creativecommons.org/licenses/by-nc-nd/4.0/deed.fr", NC_ND),
        ("public-domain AND CC-BY-NC-ND-4.0", NC_ND),
        ("CC-BY-NC-4.0 OR MIT", "credit"),
        ("CC-BY-4.0 AND unknown", "terms unknown, credit"),
        ("not-redistributable", "not to be passed on"),
        ("© 2020 The Citizen. All rights reserved", "not to be passed on"),
        ("free for non-commercial use", "terms unknown, non-commercial"),
        ("CC-BY-4.0, for research only", "terms unknown"),
        ("CC-BY-4.0 ለምርምር", "terms unknown"),
        ("not public domain", "terms unknown"),
        ("Creative Commons, by story", "terms unknown"),
        ("", "terms unknown"),
        (None, "terms unknown"),
    ],
)
def test_a_licence_is_read_as_people_write_it_and_never_more_freely(license, terms):
    assert described(terms_of(license)) == terms


def test_the_card_of_pairs_states_the_strictest_terms_of_either_side(cli):
    sides = {"eng": ("One.\nTwo.", "public-domain"), "swa": ("Moja.\nMbili.", "CC-BY-NC-ND-4.0")}
    for lang, (text, license) in sides.items():
        cli.ok("convert", cli.write(f"{lang}.txt", text), "--license", license, "-o", f"{lang}-in")
    languages = ("--src-lang", "eng", "--tgt-lang", "swa")
    cli.ok("align", "eng-in", "swa-in", *languages, "--by", "line", "-o", "pairs")
    card = DatasetCard.load("pairs/README.md")
    assert f"Strictest terms: **{NC_ND}**." in card.text
    assert "- No derivatives (2 of 2 records). Changed versions may not be shared." in card.text
    assert card.data.license == ["cc-by-nc-nd-4.0", "other"]
    assert "Credit is due to: swa, eng." in card.text


def test_the_card_counts_what_each_term_binds_and_gives_credit(cli):
    rows = [{"text": f"habari {n}", "source": "wiki", "license": "CC BY-SA 4.0"} for n in range(3)]
    rows += [{"text": "jambo", "source": "<b>blog"}, {"text": "a", "license": "x: [y"}]
    cli.ok("convert", cli.write("in.jsonl", rows), "-o", "out")
    card = DatasetCard.load("out/README.md")
    assert card.data.license == ["unknown", "other", "cc-by-sa-4.0"]
    assert "- Terms unknown (2 of 5 records)." in card.text
    assert "| CC BY-SA 4.0 | share-alike, credit | 3 |" in card.text
    credit = card.text.partition("## Credit")[2]
    assert "wiki" in credit and r"\<b\>blog" in credit


def test_text_in_the_public_domain_needs_no_credit(cli):
    cli.ok("convert", cli.write("in.txt", "habari"), "--license", "CC0-1.0", "-o", "out")
    card = Path("out/README.md").read_text(encoding="utf-8")
    assert "Strictest terms: **no terms**." in card
    assert "## Credit" not in card
