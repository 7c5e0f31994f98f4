"""CSV and TSV, with any usual separator, quoted or not."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from afrocorpus.corpus.schemas import as_strings
from afrocorpus.formats import sheets
from afrocorpus.formats.files import MOST_RECORD_BYTES, InputFile, ReadOptions
from afrocorpus.formats.text import holds_any, joined_bytes
from afrocorpus.text.buffers import Texts

SEPARATORS = (b",", b"\t", b";", b"|")
_QUOTED = rb'"[^"]*+(?:""[^"]*+)*+"'
_OPEN_QUOTE = rb'"[^"]*+(?:""[^"]*+)*+\Z'

Row = tuple[int, list[str]]  # where the row ends in its block, and its cells


@dataclass(frozen=True)
class Dialect:
    separator: bytes
    quoted: bool = True
    padded: bool = False  # spaces follow the separator, as people type it

    @cached_property
    def _cell(self) -> bytes:
        bare = rb"[^%b\n]*+" % re.escape(self.separator)
        padding = rb" *+" if self.padded else b""
        if not self.quoted:
            return padding + b"()(%b)" % bare
        return padding + rb'(?:(%b) *+\r?|(?!")(%b))' % (_QUOTED, bare)

    @cached_property
    def _cells(self) -> bytes:
        """The cells of a row but the last, each with its separator, capturing nothing."""
        return b"(?:%b%b)*+" % (self._uncaptured, re.escape(self.separator))

    @cached_property
    def _uncaptured(self) -> bytes:
        return re.sub(rb"\((?!\?)", b"(?:", self._cell)

    def whole_rows(self, block: bytes) -> int:
        """The length of the well-formed rows with which the block begins."""
        if not self.quoted or b'"' not in block:
            return len(block)
        rows = re.compile(rb"(?:%b%b\n)*+" % (self._cells, self._uncaptured))
        return rows.match(block).end()  # type: ignore[union-attr]

    def is_open(self, rest: bytes) -> bool:
        """Whether a row is sound so far, and stops inside a quoted cell."""
        return bool(re.match(self._cells + rb" *+" + _OPEN_QUOTE, rest))

    def rows(self, block: bytes) -> Iterator[Row]:
        cell = re.compile(rb"%b(%b|\n)" % (self._cell, re.escape(self.separator)))
        at, cells = 0, []
        while found := cell.match(block, at):
            quoted, bare, end = found.groups()
            at = found.end()
            if quoted:
                cells.append(quoted[1:-1].replace(b'""', b'"').decode())
            else:
                cells.append((bare.removesuffix(b"\r") if end == b"\n" else bare).decode())
            if end == b"\n":
                yield at, cells
                cells = []


def read(file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    blocks = file.line_blocks()
    line, block = next(blocks, (1, b""))
    if not block.strip():
        return
    # Where rows end in CRLF, so do the lines inside cells.
    if block[: block.find(b"\n")].endswith(b"\r"):
        block = block.replace(b"\r\n", b"\n")
        blocks = ((number, later.replace(b"\r\n", b"\n")) for number, later in blocks)
    dialect, sample = _dialect(block, file, options)
    skipped, names = sheets.layout([cells for _, cells in sample], options)
    start = sample[skipped - 1][0] if skipped else 0
    header_is_quoted = b'"' in block[sample[skipped - 2][0] if skipped > 1 else 0 : start]
    body = chain([(line + block.count(b"\n", 0, start), block[start:])], blocks)
    empty = True
    for line, rows, used in _row_blocks(body, dialect, header_is_quoted, len(names), file):
        cells = _parsed_by_arrow(rows, used, names) or _parsed(rows, used, names, file, line)
        empty = False
        yield from sheets.records(cells, file, options)
    if empty:
        yield from sheets.records(sheets.from_rows([], names), file, options)


def _dialect(block: bytes, file: InputFile, options: ReadOptions) -> tuple[Dialect, list[Row]]:
    """The separator under which the first rows show a header, or else the most columns."""
    usual = b"," if file.ending == ".csv" else b"\t"
    tried = []
    for separator in sorted(SEPARATORS, key=lambda candidate: candidate != usual):
        dialect = Dialect(separator, padded=separator != b"\t")
        sample = list(islice(dialect.rows(block), sheets.SAMPLE_ROWS))
        if len(sample) < sheets.SAMPLE_ROWS and (not sample or sample[-1][0] < len(block)):
            sample = list(islice(replace(dialect, quoted=False).rows(block), sheets.SAMPLE_ROWS))
        rows = [cells for _, cells in sample]
        index = sheets.header_row(rows, options)
        widths = Counter(len(cells) for cells in rows if sheets.filled(cells))
        width, steady = widths.most_common(1)[0] if widths else (1, 0)
        if index is None:
            merit = (0, steady if width > 1 else 0)
        else:
            header = block[sample[index - 1][0] if index else 0 : sample[index][0]]
            dialect = replace(dialect, padded=dialect.padded and separator + b" " in header)
            merit = (1, len(rows[index]))
        tried.append((merit, replace(dialect, padded=dialect.padded and index is not None), sample))
        if index == 0 and not any(other in header for other in SEPARATORS if other != separator):
            return tried[-1][1:]
    _, dialect, sample = max(tried, key=lambda attempt: attempt[0])
    return dialect, sample


def _row_blocks(
    blocks: Iterable[tuple[int, bytes]], dialect: Dialect, quoted: bool, width: int, file: InputFile
) -> Iterator[tuple[int, bytes, Dialect]]:
    """Blocks cut between rows, each with the dialect that reads it."""
    # TSV comes both with and without quoting, and only its cells can tell which.
    verdict = True if quoted or dialect.separator != b"\t" else None
    rest, line = b"", 0
    for first, block in blocks:
        if not rest:
            line = first
        block = rest + block
        if verdict is None:
            verdict = _uses_quoting(block, dialect, width)
        used = dialect if verdict else replace(dialect, quoted=False)
        end = used.whole_rows(block)
        if end:
            yield line, block[:end], used
        if rest := block[end:]:
            line += block.count(b"\n", 0, end)
            if not used.is_open(rest) or len(rest) > MOST_RECORD_BYTES:
                break
    if rest:
        raise file.error(
            'a cell opens with a quote (") that does not close at its end. Put the whole cell '
            'in quotes, and double each quote inside it ("").',
            line,
        )


def _uses_quoting(block: bytes, dialect: Dialect, width: int) -> bool | None:
    """Whether quotes around cells are syntax or text, or None if nothing here shows it."""
    if b'"' not in block:
        return None
    opening = re.findall(rb'"(?<![^\t\n]")[^"]*+(?:""[^"]*+)*+"?', block)
    if not opening:
        return None
    rest = block[dialect.whole_rows(block) :]
    lines = block.split(b"\n")
    regular = all(line.count(b"\t") == width - 1 for line in lines if line.strip())
    if rest and (regular or not dialect.is_open(rest)):
        return False
    if any(b"\n" in cell or b"\t" in cell for cell in opening):
        return not regular or (width == 1 and all(b"\t" not in cell for cell in opening))
    # No program quotes a cell that has no need of it, unless it quotes the header too.
    if any(b'""' in cell or b"\r" in cell for cell in opening):
        return True
    return None


def _parsed_by_arrow(block: bytes, dialect: Dialect, names: list[str]) -> pa.Table | None:
    """The fast way, or None for rows that it would refuse or misread."""
    if dialect.padded or b"\r" in block or block.startswith(b"\xef\xbb\xbf"):
        return None
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=False, block_size=len(block) + 1
            ),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.separator.decode(),
                quote_char='"' if dialect.quoted else False,
                newlines_in_values=dialect.quoted,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None


def _parsed(
    block: bytes, dialect: Dialect, names: list[str], file: InputFile, line: int
) -> pa.Table:
    rows, start = [], 0
    for end, cells in dialect.rows(block):
        if sheets.filled(cells[len(names) :]):
            raise file.error(
                f"this row has {len(cells)} cells but the table has {len(names)} columns. Put "
                f"quotes around any cell that holds {dialect.separator.decode()!r}.",
                line + block.count(b"\n", 0, start),
            )
        rows.append(cells)
        start = end
    return sheets.from_rows(rows, names)


def save(
    stream: BinaryIO,
    schema: pa.Schema,
    tables: Iterable[pa.Table],
    ending: str,
    changed: Counter[str],
) -> None:
    separator = "," if ending == ".csv" else "\t"
    header = pa.table([[name] for name in schema.names], names=schema.names)
    for table in chain([header], tables):
        pieces: list[Texts | str] = []
        for column in table.columns:
            pieces += [_quoted(as_strings(column).fill_null(""), separator), separator]
        stream.write(joined_bytes(*pieces[:-1], "\n"))


def _quoted(cells: Texts, separator: str) -> Texts:
    if not holds_any(cells, b'"\r\n' + separator.encode()):
        return cells
    # Tools that cut TSV at tabs read most rows right if only a leading quote calls for quoting.
    needed = pc.match_substring_regex(cells, r'^"|[\t\r\n]' if separator == "\t" else r'[",\r\n]')
    doubled = pc.replace_substring(cells, '"', '""')
    return pc.if_else(needed, pc.binary_join_element_wise('"', doubled, '"', ""), cells)
