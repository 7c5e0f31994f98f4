"""Records on the page: in their own direction, and without personal details."""

from collections.abc import Sequence

import pyarrow as pa
import regex

from afrocorpus.cleaning.editing import edited
from afrocorpus.cleaning.settings import Settings
from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import with_columns
from afrocorpus.languages import UNDETERMINED, Profiles
from afrocorpus.reporting.direction import direction
from afrocorpus.reporting.page.markup import Html, tag
from afrocorpus.reporting.sampling import Example, Side

_MOST_CHARACTERS = 320


def masked(texts: Sequence[str]) -> list[str]:
    """A page gets passed around, and quotes text that `clean` has not seen."""
    records = with_columns(pa.table({"text": pa.array(texts, pa.string())}), lang=UNDETERMINED)
    batch = edited(Batch(records), Settings.of(skip=["repairs"]), Profiles())
    return batch.records["text"].to_pylist()


def quoted(examples: Sequence[Example]) -> Html:
    return tag("ul.records", map(_record, examples))


def _record(example: Example) -> Html:
    sides, facts = example.sides, dict(example.facts)
    shown = masked([*(side.text for side in sides), *facts.values()])
    texts = (_text(Side(text, side.lang)) for text, side in zip(shown, sides, strict=False))
    notes = (
        tag("span", name.replace("_", " "), " ", tag("bdi", _shortened(value)))
        for name, value in zip(facts, shown[len(sides) :], strict=True)
    )
    return tag("li", tag("div.sides", texts), facts and tag("div.facts", notes))


def _text(side: Side) -> Html:
    if not side.text.strip():
        return tag("p.aside", "No text.")
    text = _shortened(side.text.strip())
    return tag("p.text", text, lang=side.lang.replace("_", "-"), dir=direction(text))


def _shortened(text: str) -> str:
    """Cut between letters, so that none loses its tone mark."""
    start = regex.match(rf"\X{{0,{_MOST_CHARACTERS}}}", text)[0]  # type: ignore[index]
    return text if start == text else f"{start.rstrip()}…"
