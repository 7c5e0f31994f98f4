from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Annotated, Any, Literal

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.alignment import sides
from afrocorpus.commands.declaration import (
    Help,
    Input,
    Inputs,
    Job,
    Language,
    Output,
    Summary,
    command,
)
from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import Kind, kind_of, with_columns
from afrocorpus.corpus.schemas import concatenated
from afrocorpus.errors import InputError

if TYPE_CHECKING:
    from afrocorpus.alignment.settings import Settings
    from afrocorpus.identification import Identifier

By = Literal["verse", "sentence", "line"]
MOST_BYTES = 300_000_000  # Aligning takes about 15 times the memory of the text.
_ADVICE = {
    "drifted": "Some lines have drifted from their translations: --by sentence --presplit can "
    "recover them.",
    "misnumbered": "Some verses say what a neighbour of the same reference says, so the two Bibles "
    "number them differently.",
}


@command
def align(
    job: Job,
    src: Input,
    tgt: Annotated[Inputs, Help("The translations; none if SRC holds both languages.")] = (),
    *,
    output: Output,
    src_lang: Annotated[Language | None, Help("The language of SRC.", "L")] = None,
    tgt_lang: Annotated[
        Sequence[Language], Help("The language of TGT, or one for each.", "L[,L]")
    ] = (),
    by: Annotated[
        By | None, Help("By verse for two Bibles, else by sentence, unless told.")
    ] = None,
    presplit: Annotated[bool, Help("Each line of a document is one sentence.")] = False,
    seed_pairs: Annotated[Any, Help("Other pairs to learn words from.", "PAIRS")] = None,
    encoder: Annotated[
        str | None, Help("A sentence encoder, such as sentence-transformers/LaBSE.", "MODEL")
    ] = None,
    min_score: Annotated[
        float, Help("Keep pairs at least this likely to be right.", "P", least=0, most=1)
    ] = 0.5,
) -> Summary:
    """Pair texts with their translations, by verse, sentence or line.

    Documents are matched by id, file name, links or content. It needs no model or dictionary:
    it learns the two languages' words from the text itself.

    Example: afrocorpus align english/ zulu/ --src-lang eng --tgt-lang zul -o pairs
    """
    reader = _Reader(job, by)
    source, *targets = reader.sides(src, tgt, src_lang, tgt_lang)
    by = _chosen_way(by, [source, *targets])
    each = by == "sentence"
    source = reader.checked(source, "--src-lang", each)
    targets = [reader.checked(target, "--tgt-lang", each) for target in targets]
    seeds = [_seeds(job, seed_pairs, source, target) for target in targets]
    with job.writing(output) as destination:
        from afrocorpus.alignment.settings import Settings

        settings = Settings(min_score, encode=_encoder(encoder), workers=job.workers)
        destination.write(Batch(source[:0], tuple(reader.rejected)))
        for target, own_seeds in zip(targets, seeds, strict=True):
            own = replace(settings, seeds=own_seeds)
            destination.write_all(_aligned(job, by, source, target, own, presplit))
        counted = {"verse": "verses of both sides", "sentence": "sentences of both sides"}
        job.summary.notes.append(f"Aligned by {by}: the counts are of {counted.get(by, 'lines')}.")
        job.summary.notes += [
            note for rule, note in _ADVICE.items() if rule in job.summary.rejected
        ]
    return job.summary


class _Reader:
    """Reads inputs whole, and keeps what cannot be used."""

    def __init__(self, job: Job, by: By | None) -> None:
        self.job, self.by_line = job, by == "line"
        self.rejected: list[pa.Table] = []

    def sides(
        self, src: Any, tgt: Sequence[Any], src_lang: str | None, tgt_langs: Sequence[str]
    ) -> list[pa.Table]:
        """The source's records, then those of each target language."""
        if not tgt:
            return self._of_one_input(src, src_lang, tgt_langs)
        found = self._sorted(self._read(src), [src_lang] if src_lang else [], "--src-lang")
        if len(tgt) != len(tgt_langs):
            return found + self._sorted(self._read(tgt), tgt_langs, "--tgt-lang")
        for language in dict.fromkeys(tgt_langs):
            inputs = [given for given, code in zip(tgt, tgt_langs, strict=True) if code == language]
            found += self._sorted(self._read(inputs), [language], "--tgt-lang")
        return found

    def _of_one_input(
        self, given: Any, src_lang: str | None, tgt_langs: Sequence[str]
    ) -> list[pa.Table]:
        records = self._read(given, src_lang=src_lang, tgt_lang=next(iter(tgt_langs), None))
        if kind_of(records.column_names) is Kind.PAIR:
            src_lang = src_lang or records["src_lang"][0].as_py()
            tgt_langs = tgt_langs or [records["tgt_lang"][0].as_py()]
            records = sides.sides_of_pairs(records)
        if not src_lang or not tgt_langs:
            raise InputError("With one input, --src-lang and --tgt-lang must say what to pair.")
        return self._sorted(records, [src_lang, *tgt_langs], "")

    def _read(self, inputs: Any, **options: Any) -> pa.Table:
        unit = "line" if self.by_line else "file"
        tables, size = [], 0
        for batch in self.job.read(inputs, unit=unit, keep_empty=self.by_line, **options):
            tables.append(batch.records)
            self.rejected += batch.rejected
            if (size := size + batch.records.nbytes) > MOST_BYTES:
                raise InputError("align takes up to 300 MB an input. Align a part at a time.")
        if not any(map(len, tables)):
            raise InputError(f"{self.rejected[-1]['source'][0]} holds no text. Check the input.")
        return concatenated(tables)

    def _sorted(self, records: pa.Table, languages: Sequence[str], option: str) -> list[pa.Table]:
        if "text" not in records.column_names:
            raise InputError(
                f"{records['source'][0]} holds {kind_of(records.column_names)} records, and align "
                "needs documents or verses. To check pairs, give them alone, with --by line."
            )
        wanted = languages or [sides.stated_language(records, option)]
        from afrocorpus.alignment.declared import identified

        if len(wanted) > 1:
            records = identified(records, wanted, self._identifier)
        found, others = sides.by_language(records, wanted)
        self.rejected.append(others)
        return found

    def checked(self, side: pa.Table, option: str, each: bool) -> pa.Table:
        from afrocorpus.alignment.declared import checked

        batch, remark = checked(side, option, self._identifier, each)
        self.rejected += batch.rejected
        self.job.summary.notes += [remark] if remark else []
        return batch.records

    @cached_property
    def _identifier(self) -> "Identifier":
        from afrocorpus.identification import load_identifier

        return load_identifier(self.job.profiles)


def _chosen_way(by: By | None, tables: list[pa.Table]) -> By:
    others = [table for table in tables if kind_of(table.column_names) is not Kind.VERSE]
    if by == "verse" and any("ref" not in table.column_names for table in others):
        name = next(table["source"][0] for table in others if "ref" not in table.column_names)
        raise InputError(f"{name} has no verse references. Use --by sentence or --by line.")
    # The lines of a Bible are its verses, which its reader has already named.
    return "verse" if not others and by != "sentence" else by or "sentence"


def _seeds(job: Job, given: Any, source: pa.Table, target: pa.Table) -> tuple[Any, Any] | None:
    if given is None:
        return None
    src, tgt = source["lang"][0].as_py(), target["lang"][0].as_py()
    seeds = sides.oriented(job.read(given).only("train").table(), src, tgt)
    if not len(seeds[0]):
        raise InputError(f"--seed-pairs has no pairs of {src} and {tgt}. Check its languages.")
    return seeds


def _encoder(name: str | None) -> Any:
    if name is None:
        return None
    from afrocorpus.commands.modelling import require_torch

    require_torch("align --encoder")
    from afrocorpus.alignment.encoder import Encoder

    return Encoder(name)


def _aligned(
    job: Job, by: By, source: pa.Table, target: pa.Table, settings: "Settings", presplit: bool
) -> Iterator[Batch]:
    if by == "verse":
        from afrocorpus.alignment.by_verse import align_verses, translations

        for src, tgt in product(translations(source), translations(target)):
            yield align_verses(src, tgt, settings)
    elif by == "line":
        from afrocorpus.alignment.by_line import align_lines

        yield align_lines(source, target, settings)
    else:
        from afrocorpus.alignment.by_sentence import align_documents

        src, tgt = (_documents(job, records, presplit) for records in (source, target))
        batch, matched = align_documents(src, tgt, settings)
        job.summary.tables.setdefault("Documents", []).append(
            {
                "languages": f"{source['lang'][0]}-{target['lang'][0]}",
                "source": len(src.records),
                "target": len(tgt.records),
                "matched": matched,
            }
        )
        yield batch


def _documents(job: Job, records: pa.Table, presplit: bool) -> Any:
    from afrocorpus.alignment.documents import Documents

    if kind_of(records.column_names) is Kind.VERSE:
        verses = pc.replace_substring(records["text"].combine_chunks(), "\n", " ")
        text = pc.binary_join(pa.ListArray.from_arrays([0, len(verses)], verses), "\n")
        records = with_columns(records[:1].drop_columns(["ref", "printed_ref"]), text=text)
    profile = None if presplit else job.languages.get(records["lang"][0].as_py())
    return Documents.split(records, profile)
