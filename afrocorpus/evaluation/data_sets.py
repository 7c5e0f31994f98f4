"""One input of `evaluate`: its languages, and the records that are scored."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path, PurePath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus import languages
from afrocorpus.corpus.batch import Batch, Stage
from afrocorpus.corpus.records import Kind, groups, kind_of, with_columns
from afrocorpus.corpus.store import tally
from afrocorpus.evaluation.held_out import is_marked, marks_found
from afrocorpus.formats.files import InputFile
from afrocorpus.formats.reading import Records
from afrocorpus.instructions.inference import named_language


@dataclass(frozen=True)
class DataSet:
    """`read` gives the batches of one split, or of all for None. Iterating gives those scored."""

    name: str
    read: Callable[[str | None], Iterator[Batch]]
    columns: list[str]
    splits: set[str | None]
    split: str | None = None
    stages: tuple[Stage, ...] = ()
    path_languages: set[str] = field(default_factory=set)  # filled by reading

    @classmethod
    def of(cls, name: str, records: Records) -> "DataSet":
        taken: set[str] = set()

        def read(split: str | None) -> Iterator[Batch]:
            return _in_language(records.only(split), taken)

        return cls(name, read, records.columns, records.splits, records.split, (), taken)

    def batches(self) -> Iterator[Batch]:
        for batch in self.read(self.split):
            yield batch.through(self.stages)

    def __iter__(self) -> Iterator[pa.Table]:
        return (batch.records for batch in self.batches() if len(batch.records))

    def then(self, stage: Stage) -> "DataSet":
        return replace(self, stages=(*self.stages, stage))

    @property
    def are_instructions(self) -> bool:
        return kind_of(self.columns) is Kind.INSTRUCTION


def file_language(file: InputFile) -> str | None:
    """The ending comes first, since `en-hau/dev.en` is English."""
    code = languages.find(file.ending[1:]) if file.ending else None
    return code if code and languages.has_profile(code) else named_language(PurePath(file.name))


def _in_language(records: Records, taken: set[str]) -> Iterator[Batch]:
    """Benchmarks say a file's language only in its path."""
    for part in records.parts:
        for code, readings in groupby(part.readings, lambda found: file_language(found.files[0])):
            for batch in replace(part, readings=list(readings)).batches():
                table = batch.records
                if code and kind_of(table.column_names) is not Kind.PAIR:
                    unstated = pc.equal(table["lang"], languages.UNDETERMINED)
                    taken |= {code} if pc.any(unstated).as_py() else set()
                    table = with_columns(table, lang=pc.if_else(unstated, code, table["lang"]))
                yield batch.with_records(table)


def unseen_part(data: DataSet, model: Path) -> tuple[DataSet, str]:
    """Test, else dev, else what `model` held out, else everything; and a note that says which."""
    if split := data.split or held_out_split(data.splits):
        return replace(data, split=split), f"Scored the {split} split."
    if not (marks := marks_found(model, data)):
        return data, (
            "There is no test or dev split, so every record was scored. If the model was trained "
            "on them, the figures flatter it."
        )

    def held_out(batch: Batch) -> Batch:
        return batch.reject(pc.invert(is_marked(marks, batch.records)), "not_held_out")

    return data.then(held_out), "Scored the records that train held out as dev."


def held_out_split(splits: set[str | None]) -> str | None:
    return next((name for name in ("test", "dev") if name in splits), None)


def sampled(data: DataSet, limit: int, seed: int) -> DataSet:
    """At most `limit` records of each language or pair of languages, drawn uniformly."""
    totals = Counter[str]()
    for records in data:
        totals.update(tally(_language_names(records)))  # type: ignore[arg-type]
    drawn = {
        lang: np.random.default_rng(seed).choice(total, min(limit, total), replace=False)
        for lang, total in totals.items()
    }

    def read(_: str | None) -> Iterator[Batch]:
        passed = Counter[str]()
        for batch in data.batches():
            dropped = np.ones(len(batch.records), bool)
            for lang, some in groups(_language_names(batch.records)) if len(dropped) else ():
                rows = np.arange(len(dropped)) if some is None else some
                dropped[rows] = ~np.isin(passed[lang] + np.arange(len(rows)), drawn[lang])
                passed[lang] += len(rows)
            yield batch.reject(dropped, "limit")

    return replace(data, read=read, stages=())


def _language_names(records: pa.Table) -> pa.ChunkedArray:
    if kind_of(records.column_names) is Kind.PAIR:
        return pc.binary_join_element_wise(records["src_lang"], records["tgt_lang"], "-")
    return records["lang"]
