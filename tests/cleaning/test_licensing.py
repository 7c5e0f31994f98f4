import pytest

LICENSES = {
    "CC-BY-SA-4.0": {"commercial", "derivatives", "sharing"},
    "public-domain AND CC-BY-4.0": {"commercial", "derivatives", "sharing"},
    "CC-BY-ND-4.0": {"commercial", "sharing"},
    "CC-BY-4.0 AND cc by-nc 3.0": {"derivatives", "sharing"},
    "CC-BY-4.0 AND unknown": set(),
    "not-redistributable": set(),
    None: set(),
}
ROWS = [{"text": "Habari za asubuhi.", "license": license} for license in LICENSES]


@pytest.mark.parametrize("uses", ["commercial", "derivatives", "sharing", "Commercial,derivatives"])
def test_only_what_is_known_to_allow_each_use_is_kept(clean, uses):
    kept, rejected, _ = clean(ROWS, "--rule", f"license={uses}")
    wanted = set(uses.lower().split(","))
    assert [row["license"] for row in kept] == [n for n, own in LICENSES.items() if wanted <= own]
    assert [row["reason"] for row in rejected] == ["license"] * (len(ROWS) - len(kept))


def test_a_rejection_says_what_stood_in_the_way_and_is_masked(clean):
    rows = [ROWS[0], {"text": "Andika kwa juma@example.com leo.", "license": "CC-BY-NC-ND-4.0"}]
    _, [row], _ = clean(rows, "--rule", "licence=commercial", "--rule", "min_words=2")
    assert (row["detail"], row["text"]) == ("non-commercial", "Andika kwa [EMAIL] leo.")


def test_licences_are_not_judged_unless_asked(reasons):
    assert reasons(ROWS) == [None] * len(ROWS)


def test_a_wrong_use_is_refused(cli):
    arguments = ("clean", cli.write("in.jsonl", ROWS), "-o", "out", "--rule")
    assert "Did you mean commercial?" in cli.refused(*arguments, "license=comercial")
    assert "commercial, derivatives, sharing" in cli.refused(*arguments, "license=true")
