"""The inputs of one build, each with its task, its language and its set of labels."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePath

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import Kind, groups, with_columns
from afrocorpus.corpus.schemas import as_strings
from afrocorpus.errors import InputError
from afrocorpus.formats.files import InputFile
from afrocorpus.formats.reading import Records
from afrocorpus.instructions import inference
from afrocorpus.instructions.answers import ANSWERS
from afrocorpus.instructions.library import Library
from afrocorpus.instructions.templates import SENTIMENTS
from afrocorpus.languages import UNDETERMINED, main_code


@dataclass
class Source:
    """Records of one task, or with no task if they are instructions already."""

    records: Records
    name: str
    task: str | None = None
    named_language: str | None = None  # for records that state none
    took_named_language: bool = False
    labels: dict[str, set[str]] = field(default_factory=dict)  # by language

    def __iter__(self) -> Iterator[Batch]:
        for batch in self._in_language():
            usable = self.task in ANSWERS and len(batch.records)
            yield ANSWERS[self.task or ""](batch) if usable else batch

    def _in_language(self) -> Iterator[Batch]:
        for batch in self.records:
            if self.named_language:
                stated = batch.records["lang"]
                unstated = pc.equal(stated, UNDETERMINED)
                self.took_named_language |= bool(pc.any(unstated).as_py())
                lang = pc.if_else(unstated, self.named_language, stated)
                batch = batch.with_records(with_columns(batch.records, lang=lang))
            yield batch

    def tables(self) -> Iterator[pa.Table]:
        return (batch.records for batch in self._in_language() if len(batch.records))


def with_plain_rejections(batch: Batch) -> Batch:
    """A rejected record is shown as it was read."""

    def plain(table: pa.Table) -> pa.Table:
        return table.drop_columns([n for n in ("_inputs", "_targets") if n in table.column_names])

    return replace(batch, rejected=tuple(map(plain, batch.rejected)))


def sources_of(inputs: list[Records], task: str | None, library: Library) -> list[Source]:
    sources = [source for records in inputs for source in _by_language(records)]
    for source in sources:
        if source.records.kind is not Kind.INSTRUCTION:
            try:
                source.task = _task(source, task, library)
            except InputError as error:
                raise InputError(f"{source.name}: {error}") from None
    # A dev file that lacks a label must offer the same choices as its train file.
    for source in sources:
        for lang, labels in source.labels.items():
            others = [other.labels.get(lang, set()) for other in sources]
            source.labels[lang] = max((found for found in others if labels <= found), key=len)
    return sources


def _by_language(records: Records) -> list[Source]:
    """A folder such as AfriSenti's says each file's language only in its path."""
    name = records.public_names[0]
    if records.manifests or not records.files or records.options.lang or records.kind is Kind.PAIR:
        return [Source(records, name)]
    files: dict[str | None, list[InputFile]] = {}
    for file in records.files:
        files.setdefault(inference.named_language(PurePath(file.name)), []).append(file)
    if len(files) == 1:
        return [Source(records, name, named_language=next(iter(files)))]
    return [
        Source(Records(some, records.options, records.split), some[0].name, named_language=lang)
        for lang, some in files.items()
    ]


def _task(source: Source, wanted: str | None, library: Library) -> str:
    columns = source.records.columns
    tasks = inference.possible_tasks(columns, wanted)
    inferred = set(tasks) & {"translation", "qa"}
    if {"ner", "pos"} & set(tasks):
        tags = inference.tags_of(source.tables())
        if wanted or "tokens" in columns:
            inference.refuse_numbers(tags, "tags")
        inferred.add(inference.tagging_task(tags) or "")
    if {"topic", "sentiment"} & set(tasks):
        source.labels = _labels(source, library)
        labels = set().union(*source.labels.values())
        inference.refuse_numbers(labels, "labels")
        inferred.add(inference.labelling_task(labels, columns, library.english.labels) or "")
    found = [wanted] if wanted else sorted(inferred - {""})
    if len(found) != 1:
        raise InputError(f"the task is not plain. Name it with --task: {' or '.join(tasks)}.")
    if found == ["sentiment"]:
        for labels in source.labels.values():
            labels.update(SENTIMENTS[:2])
    return found[0]


def _labels(source: Source, library: Library) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for table in source.tables():
        if pa.types.is_nested(table["label"].type):
            raise InputError("the labels are lists or objects. Give each text one label.")
        labels = as_strings(table["label"])
        for lang, rows in groups(table["lang"]):
            spelled = pc.unique(labels if rows is None else labels.take(rows)).drop_null()
            keys = {library.meaning(label, lang) for label in spelled.to_pylist()}
            found.setdefault(main_code(lang), set()).update(keys - {""})
    return found
