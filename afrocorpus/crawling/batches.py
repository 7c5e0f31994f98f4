"""What a crawl has gathered, as batches of records: documents, Bible chapters and files."""

import io
import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby, islice
from pathlib import PurePosixPath
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import kind_of, text_columns, with_columns
from afrocorpus.crawling import ebible
from afrocorpus.crawling.addresses import host_of, path_of
from afrocorpus.crawling.documents import Document, Documents, id_of
from afrocorpus.crawling.downloads import Download
from afrocorpus.crawling.hub import WIKIPEDIA
from afrocorpus.crawling.labelling import Labeller
from afrocorpus.crawling.responses import MOST_PAGE_BYTES
from afrocorpus.crawling.session import Session
from afrocorpus.errors import InputError
from afrocorpus.formats.files import InputFile, ReadOptions
from afrocorpus.formats.reading import Records
from afrocorpus.progress import notice
from afrocorpus.text.normalization import to_nfc

_DOCUMENTS_AT_ONCE = 1000
_TEXTS = ("text", "title", "category")
_FACTS = ("date", "source", "url", "license")


@dataclass
class Gathered:
    """Iterating gives the batches, and fills `remarks` with sentences for the card."""

    session: Session
    options: ReadOptions
    split: str | None
    most_pages: int | None
    labeller: Labeller
    remarks: list[str] = field(default_factory=list)

    def __iter__(self) -> Iterator[Batch]:
        first = None
        for batch in self._batches():
            columns = batch.records.column_names
            if len(batch.records):
                first = first or columns
                if text_columns(columns) != text_columns(first):
                    kinds = f"this is of kind {kind_of(columns)}, the others {kind_of(first)}"
                    batch = batch.reject([True] * len(batch.records), "other_kind", detail=kinds)
            yield batch

    def _batches(self) -> Iterator[Batch]:
        documents = iter(
            Documents(self.session.frontier, self.labeller.languages_of, self.most_pages)
        )
        while some := list(islice(documents, _DOCUMENTS_AT_ONCE)):
            yield self._of_documents(some)
        yield from self._of_chapters()
        yield from self._of_files()

    def _of_documents(self, documents: list[Document]) -> Batch:
        def column(name: str) -> pa.Array:
            return pa.array([getattr(document, name) for document in documents], pa.string())

        texts = {name: to_nfc(column(name)) for name in _TEXTS}
        kept = [not document.reason for document in documents]
        found = iter(self.labeller.label(texts["text"].filter(kept).to_pylist()))
        columns = {
            "id": [id_of(document.url) for document in documents],
            "text": texts["text"],
            "lang": [next(found) if is_kept else "und" for is_kept in kept],
            "title": texts["title"],
            "category": texts["category"],
            "translations": pa.array([d.translations for d in documents], pa.list_(pa.string())),
            **{name: column(name) for name in _FACTS},
            "split": pa.nulls(len(documents), pa.string()),
        }
        batch = Batch(pa.table(columns)).reject(
            [not is_kept for is_kept in kept],
            column("reason"),
            detail=column("detail"),
            duplicate_of=column("duplicate_of"),
        )
        changed = sum(document.template_lines > 0 for document in documents)
        return batch.with_change("template lines removed", changed)

    def _of_chapters(self) -> Iterator[Batch]:
        query = "SELECT url, offset, length FROM pages WHERE kind = 'chapter' ORDER BY url"
        rows = self.session.frontier.run(query).fetchall()
        for folder, chapters in groupby(rows, lambda row: row[0].rpartition("/")[0]):
            facts = {"source": folder.partition("://")[2], "license": self._license_in(folder)}
            for url, offset, length in chapters:
                name = PurePosixPath(path_of(url)).with_name(
                    PurePosixPath(path_of(url)).stem + ".htm"
                )
                opener = partial(self._archived, offset, length)
                yield from self._of_file(InputFile(url, str(name)[1:], length, opener), facts)

    def _archived(self, offset: int, length: int) -> BinaryIO:
        response = self.session.archive.read(offset, length)
        return io.BytesIO(response.content(MOST_PAGE_BYTES) if response else b"")

    def _license_in(self, folder: str) -> str | None:
        query = "SELECT article FROM pages WHERE url > ? AND url < ? ORDER BY url"
        rows = self.session.frontier.run(query, (f"{folder}/", f"{folder}0"))
        return next(filter(None, (json.loads(row[0]).get("license") for row in rows)), None)

    def _of_files(self) -> Iterator[Batch]:
        condition = "role = 'file' AND reason IS NOT 'listing' ORDER BY id"
        rows_left = self.most_pages
        for address in self.session.frontier.where(condition):
            if path := Download.of(self.session.folder, address).readable():
                # Ids are derived from this name, and two sites may each have a train.tsv.
                name = f"{id_of(address.url)}/{address.facts['name']}"
                file = InputFile.at(path, name, self.options.encoding)
                for batch in self._of_file(replace(file, name=address.url), address.facts):
                    if rows_left is None or not address.facts.get("hub"):
                        yield batch
                    elif rows_left > 0:
                        yield Batch(batch.records[:rows_left], batch.rejected)
                        rows_left -= len(batch.records)
                    else:
                        break

    def _of_file(self, file: InputFile, facts: dict[str, Any]) -> Iterator[Batch]:
        url, facts = file.name, dict(facts)
        if translation := ebible.translation_at(url):
            facts["source"], facts["lang"] = f"ebible:{translation.id}", translation.lang
            facts["license"] = translation.license or facts.get("license")
            remark = (
                f"eBible.org does not allow {translation.id} to be passed on: do not publish it."
            )
            if translation.license == ebible.NOT_REDISTRIBUTABLE and remark not in self.remarks:
                self.remarks.append(remark)
        options = replace(self.options, lang=facts.get("lang") or self.options.lang)
        try:
            # Files of the Hub were chosen by their split, which their names need not state.
            split = None if facts.get("hub") else self.split
            for batch in Records([file], options, split).batches():
                credited = partial(_credited, url=url, facts=facts)
                yield replace(
                    batch,
                    records=credited(batch.records),
                    rejected=tuple(map(credited, batch.rejected)),
                )
        except InputError as error:
            notice(str(error))
            yield self._of_documents([Document(url, reason="unreadable", detail=str(error))])


def _credited(records: pa.Table, url: str, facts: dict[str, Any]) -> pa.Table:
    """Fill in what the file does not say of itself."""
    stated = {"url": url, "license": facts.get("license"), "split": facts.get("split")}
    filled = {name: records[name].fill_null(value) for name, value in stated.items() if value}
    if facts.get("source") == f"hf:{WIKIPEDIA}":
        # Each edition numbers its pages from one, and equal ids would mean a translation.
        filled["id"] = pc.binary_join_element_wise(records["lang"], records["id"], "-")
    if facts.get("license") == ebible.NOT_REDISTRIBUTABLE:
        filled["license"] = ebible.NOT_REDISTRIBUTABLE
    return with_columns(records, source=facts.get("source") or host_of(url), **filled)
