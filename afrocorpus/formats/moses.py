"""Pairs as two line-aligned files, one for each language, as translation toolkits take them."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import product
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.records import SPLITS, groups, text_columns
from afrocorpus.errors import InputError
from afrocorpus.formats.escaping import rewritten
from afrocorpus.formats.sinks import FileName, created
from afrocorpus.formats.text import as_lines

# Python's `splitlines`, and so many toolkits, end a line at each of these too.
_OTHER_BREAKS = "[\x0b\x0c\x1c-\x1e\x85\u2028\u2029]"

Languages = tuple[str, str]


class _Files:
    """`pairs.train.eng` and `pairs.train.zul`; with several pairs of languages, each name has
    the pair too, as in `pairs.train.eng-zul.eng`."""

    def __init__(self, folder: Path, name: FileName, changed: Counter[str]) -> None:
        self._folder, self._name, self._changed = folder, name, changed
        self._streams: dict[tuple[str | None, Languages], list[BinaryIO]] = {}
        self.claim: Callable[[Iterable[str]], None] = lambda names: None

    def write(self, table: pa.Table) -> None:
        if text_columns(table.column_names) != ("src", "tgt"):
            raise InputError("A .moses output holds pairs, and these records are not. Use .txt.")
        keys = (table["split"].fill_null(""), table["src_lang"], table["tgt_lang"])
        for key, rows in groups(pc.binary_join_element_wise(*keys, " ")):
            split, source, target = key.split(" ")
            part = table if rows is None else table.take(rows)
            streams = self._opened(split or None, (source, target))
            for stream, side in zip(streams, ("src", "tgt"), strict=True):
                texts, _ = rewritten(part[side], _OTHER_BREAKS, lambda _: "\n")
                stream.write(as_lines(texts, self._changed))

    def _opened(self, split: str | None, pair: Languages) -> list[BinaryIO]:
        if (split, pair) not in self._streams:
            # An earlier run may have had other splits, whose files must not stay beside ours.
            for any_split, in_full in product((split, None, *SPLITS), (False, True)):
                self.claim(self._names(any_split, pair, in_full))
            names = self._names(split, pair, in_full=True)
            self._streams[split, pair] = [created(self._folder / name) for name in names]
        return self._streams[split, pair]

    def _names(self, split: str | None, pair: Languages, in_full: bool) -> list[str]:
        name = self._name.part(split).part("-".join(pair) if in_full else None)
        endings = ("src", "tgt") if pair[0] == pair[1] else pair
        return [f"{name.stem}.{ending}{name.compression}" for ending in endings]

    def finish(self) -> None:
        self.close()
        if len({pair for _, pair in self._streams}) == 1:
            for key in self._streams:
                for long, short in zip(
                    self._names(*key, True), self._names(*key, False), strict=True
                ):
                    (self._folder / long).rename(self._folder / short)

    def close(self) -> None:
        for streams in self._streams.values():
            for stream in streams:
                stream.close()


sink = _Files
