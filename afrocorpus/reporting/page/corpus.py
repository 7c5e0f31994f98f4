"""The sections about a corpus."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from afrocorpus.corpus.licenses import WORDING, Terms, bound_records, terms_of
from afrocorpus.reporting.corpus import CorpusReport
from afrocorpus.reporting.direction import direction
from afrocorpus.reporting.funnel import Passage, rejected_examples
from afrocorpus.reporting.page.charts import Axis, histogram, short
from afrocorpus.reporting.page.markup import (
    Html,
    Section,
    counted,
    percent,
    table,
    tag,
    tiles,
)
from afrocorpus.reporting.page.quoting import masked, quoted
from afrocorpus.reporting.religious import SIGNS
from afrocorpus.reporting.sizes import Row, named
from afrocorpus.reporting.survey import Survey, Texts

_MOST_PANELS = 24
_MOST_SIGNS = 8
_MOSTLY = 0.5
_MANY_ERRORS = 0.05


def overview(report: CorpusReport) -> list[Any]:
    """The figures and findings to see first."""
    survey = report.survey
    totals: Counter[str] = sum(survey.cells.values(), Counter())
    words = sum(count for name, count in totals.items() if name.endswith("words"))
    noun = "Pairs" if set(survey.kinds) == {"pair"} else "Records"
    figures = {
        noun: totals["records"],
        "Words": words,
        "Languages": len(survey.texts),
        "Sources": len({source for source, _ in survey.credits}),
    }
    shown = ((name, f"{n:,}" if n < 1e7 else short(n)) for name, n in figures.items())
    findings = (
        tag("li.warn" if is_warning else "li", tag("a", title, href=f"#{title.lower()}"), " ", text)
        for title, text, is_warning in _findings(report)
    )
    remarks = dict.fromkeys(line for manifest in report.manifests for line in manifest["remarks"])
    return [tiles(shown), tag("ul.findings", findings), [tag("p.aside", line) for line in remarks]]


def _findings(report: CorpusReport) -> Iterator[tuple[str, str, bool]]:
    survey = report.survey
    if not survey.texts:
        yield "Languages", "No record is usable.", True
        return
    is_strict = any(terms_of(name).value >= Terms.NON_COMMERCIAL.value for name in survey.licenses)
    yield "Licences", f"Strictest terms: {report.terms}.", is_strict
    if report.leaks:
        found = [
            f"{percent(row['share'])} of {row['split']} is also in {row['also in']}"
            for row in report.leaks
            if row["leaked"]
        ]
        yield "Leaks", f"{'; '.join(found) or 'None was found between the splits'}.", bool(found)
    characters = sum(texts.characters for texts in survey.texts.values())
    share = sum(texts.religious.total() for texts in survey.texts.values()) / max(characters, 1)
    found_share = f"{percent(share)} of the text shows signs of being religious."
    yield "Religion", found_share if share else "No text shows signs of it.", share >= _MOSTLY
    odd = sum(texts.odd.total() for texts in survey.texts.values())
    text = f"{odd:,} of {characters:,} are odd for their language." if odd else "None is odd."
    yield "Characters", text, odd > characters / 100
    for audit in report.audits:
        whole = max(audit["rates"], key=lambda row: row["judged"])
        rate, low, high = (percent(whole[name]) for name in ("error rate", "low", "high"))
        text = f"{rate} errors ({low} to {high}), from {whole['judged']:,} judged."
        yield "Audit", text, whole["low"] > _MANY_ERRORS


def sections(report: CorpusReport) -> list[Section]:
    tables, survey = report.tables(), report.survey
    languages, total = _largest_first(tables["Languages"][:-1]), tables["Languages"][-1]
    if not survey.texts:
        return [Section("Languages", [table([*languages, total])])]
    splits = "Splits" in tables and [tag("h3", "Splits"), table(tables["Splits"], bar="records")]
    found = [
        Section("Funnel", _funnel(report)),
        Section("Languages", [table(languages, bar="records"), splits]),
        Section("Sources", [table(_largest_first(tables["Sources"]), bar="records")]),
        Section("Samples", _samples(survey)),
        Section("Scores", _scores(survey)),
        Section("Lengths", _panels([_lengths(*item) for item in _largest_texts(survey)])),
        Section("Licences", _licences(survey, tables["Licences"])),
        Section("Leaks", _leaks(report)),
        Section("Characters", _characters(report)),
        Section("Religion", _religion(survey)),
        Section(
            "Audit",
            [[_lead(a["about"]), table(a["rates"], bar="error rate")] for a in report.audits],
        ),
    ]
    return [section for section in found if section.parts]


def _largest_first(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: -row["records"])


def _largest_texts(survey: Survey) -> list[tuple[str, Texts]]:
    return sorted(survey.texts.items(), key=lambda item: (-item[1].characters, item[0]))


def _name(language: str) -> str:
    return named(language.split("-"))["name"]


def _lead(text: str) -> Html:
    return tag("p.lead", text)


def _panels(figures: list[Html]) -> list[Any]:
    rest = len(figures) - _MOST_PANELS
    return [
        tag("div.panels", figures[:_MOST_PANELS]),
        rest > 0 and tag("p.aside", f"And {rest:,} more."),
    ]


def _funnel(report: CorpusReport) -> list[Any]:
    if not report.funnel:
        return []
    most: Counter[str] = Counter()  # Documents and the pairs made of them share no scale.
    for step in report.funnel:
        most[step.kind] = max(most[step.kind], step.kept + sum((step.reasons or {}).values()), 1)
    unseen = ", ".join(dict.fromkeys(report.unseen_steps))
    return [
        _lead("What each step kept and rejected. Open a rule to see what it took out."),
        tag("ol.funnel", (_step(step, most[step.kind]) for step in report.funnel)),
        unseen
        and tag("p.aside", f"Not shown, since their folders are not beside this one: {unseen}."),
    ]


def _step(step: Passage, most: int) -> Html:
    reasons, examples = step.reasons or Counter(), rejected_examples(step)
    rejected = "rejections not found" if step.reasons is None else ""
    rejected = f"{reasons.total():,} rejected" if reasons else rejected
    noun = "labelled record" if step.kind == "labelled" else step.kind
    rules = (
        tag(
            "details",
            tag("summary", tag("code", rule), tag("span", f"{count:,}")),
            quoted(examples.get(rule, [])),
        )
        for rule, count in reasons.most_common()
    )
    return tag(
        "li",
        tag("div.name", tag("b", step.command), tag("bdi", step.folder.name)),
        tag(
            "div.flow",
            tag("div.counts", tag("span", counted(step.kept, noun)), tag("span.lost", rejected)),
            tag(
                "div.track",
                tag("i", style=f"width:{step.kept / most:.2%}"),
                reasons and tag("i.lost", style=f"width:{reasons.total() / most:.2%}"),
            ),
            rules,
        ),
    )


def _samples(survey: Survey) -> list[Any]:
    sizes: Counter[str] = Counter()
    for cell, counts in sorted(survey.cells.items(), key=lambda item: item[0].languages):
        sizes["-".join(cell.languages)] += counts["records"]
    each = 2 if len(sizes) > 3 else None
    return [
        _lead("Records drawn at random. Contact details and account numbers are masked."),
        [
            [tag("h3", _name(language)), quoted(survey.samples[language][:each])]
            for language, _ in sizes.most_common(_MOST_PANELS)
        ],
    ]


def _scores(survey: Survey) -> list[Any]:
    if not survey.scores:
        return []
    figures = []
    ranked = sorted(survey.scores.items(), key=lambda item: (-item[1].total(), item[0]))
    for (column, language), scores in ranked:
        axis = Axis.over(min(0, *scores), max(1, *scores))
        edges = np.linspace(axis.low, axis.high, 4 * len(axis.ticks) - 3).round(6)
        counts, _ = np.histogram(list(scores), edges, weights=list(scores.values()))
        about = counted(scores.total(), "record")
        unit = "confidence in the language" if column == "lang_score" else "alignment score"
        figures.append(histogram(_name(language), about, edges.tolist(), counts.tolist(), unit))
    return [*_panels(figures), tag("h3", "The lowest scores"), quoted(survey.doubtful)]


def _lengths(language: str, texts: Texts) -> Html:
    """One very long text must not squeeze the others into a single bar."""
    lengths, axis = texts.lengths, Axis.over(0, max(texts.length_at(0.99) + 1, 10))
    width = max(axis.ticks[1] // 5, 1)
    edges = np.arange(0, axis.high + 1, width)
    counts, _ = np.histogram(list(lengths), edges - 0.5, weights=list(lengths.values()))
    about = f"median {texts.length_at(0.5):,}, longest {max(lengths):,}"
    longer = lengths.total() - int(counts.sum())
    unit = f"words in a text ({longer:,} longer not drawn)" if longer else "words in a text"
    return histogram(_name(language), about, edges.tolist(), counts.tolist(), unit)


def _licences(survey: Survey, rows: list[Row]) -> list[Any]:
    total = survey.licenses.total()
    terms = (
        tag(
            "li",
            tag("b", WORDING[term][0].capitalize()),
            f" ({count:,} of {total:,} records). {WORDING[term][1]}",
        )
        for term, count in bound_records(survey.licenses).items()
    )
    credits = [
        {"source": source, "licence": license, "records": count}
        for (source, license), count in sorted(survey.credits.items())
        if terms_of(license) is not Terms.NONE
    ]
    return [
        _lead("Read from the licences' names. The licences themselves decide."),
        tag("ul.terms", terms),
        table(rows, bar="records"),
        credits and [tag("h3", "Credit is due to"), table(_largest_first(credits))],
    ]


def _leaks(report: CorpusReport) -> list[Any]:
    if not report.leaks:
        return []
    return [
        _lead(
            "Held-out records whose words, on either side, or whose verse are also in another "
            "split. They flatter a model's scores, and the split command removes them."
        ),
        table(report.leaks),
        report.leaking and [tag("h3", "Records that repeat held-out text"), quoted(report.leaking)],
    ]


def _characters(report: CorpusReport) -> list[Any]:
    kinds = report.odd_characters()
    cards = [
        tag(
            "figure",
            tag("figcaption", tag("b", _name(language)), tag("span", f"{kind}: {signs.total():,}")),
            _signs(signs, report.survey.texts[language].odd_words),
        )
        for language, kind, signs in kinds
    ]
    lead = (
        "Characters that the language's profile does not expect. Names and quotations bring some."
    )
    return (
        [_lead(lead), *_panels(cards)]
        if kinds
        else [_lead("No character is odd for its language.")]
    )


def _signs(signs: Counter[str], words: dict[str, str]) -> Html:
    items, commonest = [], signs.most_common(_MOST_SIGNS)
    shown = masked([words.get(sign, "") for sign, _ in commonest])
    for (sign, count), word in zip(commonest, shown, strict=True):
        category = unicodedata.category(sign)[0]
        glyph = {"M": f"◌{sign}", "C": "·", "Z": "␣"}.get(category, sign)
        before, found, after = word.partition(sign)
        context = [before[-12:], tag("mark", glyph if category in "CZ" else sign), after[:12]]
        items.append(
            tag(
                "li",
                tag("bdi.glyph", glyph),
                tag("code", f"U+{ord(sign):04X}", title=unicodedata.name(sign, None)),
                tag("bdi.word", found and context, dir=direction(word)),
                tag("span", f"{count:,}"),
            )
        )
    return tag("ul.signs", items)


def _religion(survey: Survey) -> list[Any]:
    rows = [
        {"language": _name(language), "share": texts.religious.total() / texts.characters}
        | {sign: percent(texts.religious[sign] / texts.characters) for sign in SIGNS}
        for language, texts in _largest_texts(survey)
        if texts.religious.total()
    ]
    lead = (
        "The share of characters in records that are verses, come from a religious source, or "
        "often name Jesus, Jehovah or the Prophet. Loose sentences with no such sign are missed."
    )
    return [_lead(lead), table(rows, bar="share") if rows else tag("p", "None was found.")]
