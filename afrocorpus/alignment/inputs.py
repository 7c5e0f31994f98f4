"""Reading the inputs whole, as one table for each language."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa

from afrocorpus.alignment import declared, sides
from afrocorpus.corpus.records import Kind, kind_of
from afrocorpus.corpus.schemas import concatenated
from afrocorpus.errors import InputError
from afrocorpus.formats.reading import Records
from afrocorpus.identification import Identifier, load_identifier

MOST_MEGABYTES = 300  # Aligning takes about 15 times the memory of the text.


class Reader:
    """Keeps the records that it cannot use in `rejected`, and what the user should know."""

    def __init__(self, read: Callable[..., Records], profiles: Path | None, by_line: bool) -> None:
        self._open, self._profiles, self._by_line = read, profiles, by_line
        self.rejected: list[pa.Table] = []
        self.notes: list[str] = []

    def sides(
        self, src: Any, tgt: Sequence[Any], src_lang: str | None, tgt_langs: Sequence[str]
    ) -> list[pa.Table]:
        """The source's records, then those of each target language."""
        if not tgt:
            return self._of_one_input(src, src_lang, tgt_langs)
        found = self._sorted(self._read(src), [src_lang] if src_lang else [], "--src-lang")
        if len(tgt) != len(tgt_langs):
            return found + self._sorted(self._read(tgt), tgt_langs)
        for language in dict.fromkeys(tgt_langs):
            inputs = [given for given, code in zip(tgt, tgt_langs, strict=True) if code == language]
            found += self._sorted(self._read(inputs), [language])
        return found

    def checked(self, side: pa.Table, option: str, each: bool) -> pa.Table:
        batch, remark = declared.checked(side, option, self._identifier, each)
        self.rejected += batch.rejected
        self.notes += [remark] if remark else []
        return batch.records

    def _of_one_input(
        self, given: Any, src_lang: str | None, tgt_langs: Sequence[str]
    ) -> list[pa.Table]:
        tgt_lang = tgt_langs[0] if len(tgt_langs) == 1 else None
        records = self._read(given, src_lang=src_lang, tgt_lang=tgt_lang)
        if kind_of(records.column_names) is Kind.PAIR:
            found, others = sides.of_pairs(records, src_lang, tgt_lang)
            self.rejected.append(others)
            return found
        if not src_lang or not tgt_langs:
            raise InputError("With one input, --src-lang and --tgt-lang must say what to pair.")
        return self._sorted(records, [src_lang, *tgt_langs])

    def _read(self, inputs: Any, **options: Any) -> pa.Table:
        unit = "line" if self._by_line else "file"
        tables, size = [], 0
        for batch in self._open(inputs, unit=unit, keep_empty=self._by_line, **options):
            tables.append(batch.records)
            self.rejected += batch.rejected
            if (size := size + batch.records.nbytes) > MOST_MEGABYTES * 1e6:
                raise InputError(
                    f"align takes up to {MOST_MEGABYTES} MB an input. Align a part at a time."
                )
        if not any(map(len, tables)):
            raise InputError(f"{self.rejected[-1]['source'][0]} holds no text. Check the input.")
        return concatenated(tables)

    def _sorted(
        self, records: pa.Table, languages: Sequence[str], option: str = "--tgt-lang"
    ) -> list[pa.Table]:
        if "text" not in records.column_names:
            raise InputError(
                f"{records['source'][0]} holds {kind_of(records.column_names)} records, and align "
                "needs documents or verses. To check pairs, give them alone, with --by line."
            )
        wanted = languages or [sides.stated_language(records, option)]
        if len(wanted) > 1:
            records = declared.identified(records, wanted, self._identifier)
        found, others = sides.by_language(records, wanted)
        self.rejected.append(others)
        return found

    @cached_property
    def _identifier(self) -> Identifier:
        return load_identifier(self._profiles)
