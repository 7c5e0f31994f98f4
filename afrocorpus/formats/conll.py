"""CoNLL: a token and its tags a line, and an empty line after each sentence. Also CoNLL-U."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.formats.columns import is_header
from afrocorpus.formats.files import MOST_RECORD_BYTES, InputFile, ReadOptions
from afrocorpus.formats.text import split_lines

_SPAN = "(?i:O|[BIESLU]-[a-z][a-z0-9_./-]*)"
_WORD_CLASS = (
    "(?i:ADJ|ADP|ADV|AUX|C?CONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PRT|PUNCT?|SCONJ|SYM|VERB|X)"
    "|CC|CD|DT|IN|JJ[RS]?|MD|NNP?S?|PRP[$]?|RB[RS]?|TO|VB[DGNPZ]?|W(?:DT|P|RB)|[.,:]"
)
_CONTENT_WORDS = ("NOUN", "VERB", "ADJ", "ADV")
_TAG = re.compile(f"{_SPAN}|{_WORD_CLASS}")
_UNIVERSAL_LINE = re.compile(r"(?m)^1(?:\t[^\t\n]+){5}\t(?:\d+|_)(?:\t[^\t\n]+){3}\s*$")
_UNIVERSAL = ("number", "tokens", "lemmas", "tags", "xpos", "feats", "heads", "deprels", "deps")
_HEADER = re.compile(rb"(?i)\s*(?:id\s+)?(?:token|word|form)s?(?:[ \t]+[a-z_]{3,})+[ \t\r]*\n")
_COMMENT = r"^#(?: ?[\w.\[\] -]+ =(?: |$)| new(?:doc|par)\b| id\s+\S\S\S)"
_LONGEST_LONE_SENTENCE = 200


@dataclass(frozen=True)
class _Layout:
    names: tuple[str, ...]
    gap: str = r"[ \t]+"
    tag: str = r"[^ \t]+"

    @property
    def pattern(self) -> str:
        """Counted from the right, so that a token may have spaces inside."""
        word = r"[^ \t]+" if " " in self.gap else r"[^\t]*"
        shapes = {"number": r"[0-9][0-9.-]*", "tokens": ".*?", "tags": self.tag}
        fields = (f"(?P<{name}>{shapes.get(name, word)})" for name in self.names)
        return f"^{self.gap.join(fields)}$"


def recognises(file: InputFile) -> bool:
    if _UNIVERSAL_LINE.search(_head(file)):
        return True
    if _has_table_header(file):
        return False
    rows = _sample(file)
    tags = [row[-1] for row in rows if len(row) > 1 and _TAG.fullmatch(row[-1])]
    if (
        len(tags) < max(2, 0.75 * len(rows))
        or Counter(map(len, rows))[_width(rows)] < len(tags) / 2
    ):
        return False
    # Sentences and greetings, too, may all end in " ." or, in Yoruba and Pidgin, " o".
    is_plain = all(len(tag) == 1 for tag in tags)
    if is_plain and not (_width(rows) == 2 and set(tags) == {"O"}):
        return False
    # Nguni words such as i-akhawunti and e-Afrika have the shape of a tag.
    if all("-" in tag and not tag.startswith("B-") for tag in tags):
        return False
    # Sentences have more than content words, which is all that a dictionary may list.
    if all(tag.upper() in _CONTENT_WORDS for tag in tags) and (
        len(rows) > _LONGEST_LONE_SENTENCE or not tags[0].isupper()
    ):
        return False
    # A word list with parts of speech looks the same, but for the empty lines.
    has_sentences = re.search(r"\S[ \t]*\n[ \t]*\n", _head(file))
    is_short = len(rows) <= _LONGEST_LONE_SENTENCE
    return bool(has_sentences or (is_short and any("-" in tag for tag in tags)))


def _has_table_header(file: InputFile) -> bool:
    first = _head(file).lstrip().partition("\n")[0]
    cells = first.split("\t")
    is_conll = _HEADER.match(f"{first}\n".encode()) or _TAG.fullmatch(cells[-1].strip())
    return len(cells) > 1 and not is_conll and is_header(cells, ReadOptions())


def _head(file: InputFile) -> str:
    return file.head if "\n" in file.head else file.head.replace("\r", "\n")


def _sample(file: InputFile) -> list[list[str]]:
    lines = _head(file).lstrip().split("\n", 1000)[:1000]
    if _HEADER.match(f"{lines[0]}\n".encode()):
        del lines[0]
    lines = [line for line in lines if not re.match(f"{_COMMENT}|-DOCSTART-", line)]
    return [row for line in lines if (row := re.findall(r"[^ \t]+", line))]


def _width(rows: list[list[str]]) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0] if rows else 2


def _layout(file: InputFile) -> _Layout:
    if _UNIVERSAL_LINE.search(_head(file)) or file.ending == ".conllu":
        return _Layout((*_UNIVERSAL, "misc"), gap=r"\t", tag=r"[^\t]*")
    rows = _sample(file)
    width = min(max(_width(rows), 2), 50)
    numbered = width > 2 and [row[0] for row in rows[:2]] in (["1", "2"], ["0", "1"])
    first = ("number", "tokens") if numbered else ("tokens",)
    names = (*first, *(f"column_{n}" for n in range(len(first) + 1, width)), "tags")
    # Where the tags are known, "New York" is a token with no tag, not "New" tagged "York".
    for tag in (_SPAN, r"[^ \ta-z]+"):
        if sum(bool(re.fullmatch(tag, row[-1])) for row in rows) >= 0.75 * len(rows):
            return _Layout(names, tag=tag if tag == _SPAN else f"{tag}|{_WORD_CLASS}")
    return _Layout(names)


def read(file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    layout = _layout(file)
    for first, lines in _whole_sentences(file):
        yield _sentences(lines, first, layout)


def _whole_sentences(file: InputFile) -> Iterator[tuple[int, pa.Array]]:
    """Blocks of lines that are cut between sentences, each with the number of its first line."""
    rest, first = pa.array([], pa.string()), 1
    for line, block in file.line_blocks():
        if line == 1 and (header := _HEADER.match(block)) and not _is_token(header[0].decode()):
            block = b"\n" * header[0].count(b"\n") + block[header.end() :]
        lines = pa.concat_arrays([rest, pc.utf8_rtrim(split_lines(block), " \t\r")])
        gaps = pc.indices_nonzero(pc.equal(lines, ""))
        cut = gaps[-1].as_py() + 1 if len(gaps) else 0
        yield first, lines[:cut]
        rest, first = lines[cut:], first + cut
        if rest.nbytes > MOST_RECORD_BYTES:
            raise file.too_large(first)
    yield first, rest


def _is_token(line: str) -> bool:
    return line.split()[-1].isupper() and bool(_TAG.fullmatch(line.split()[-1]))


def _sentences(lines: pa.Array, first: int, layout: _Layout) -> pa.Table:
    def marked(mask: pa.Array) -> np.ndarray:
        return mask.fill_null(False).to_numpy(zero_copy_only=False)

    gap = marked(pc.or_(pc.equal(lines, ""), pc.starts_with(lines, "-DOCSTART-")))
    sentence = np.cumsum(gap)
    fields = pc.extract_regex(lines, layout.pattern)
    columns = dict(zip(layout.names, fields.flatten(), strict=True))
    parsed = marked(fields.is_valid())
    remark = marked(pc.match_substring_regex(lines, _COMMENT))
    if "number" in columns:
        remark = marked(pc.starts_with(lines, "#"))
    tokens = pc.utf8_ltrim(pc.coalesce(columns["tokens"], lines), " \t")
    # Spreadsheets quote a cell that holds a quote.
    if (quoted := pc.match_like(tokens, '"%""%"')).true_count:
        bare = pc.replace_substring(pc.utf8_slice_codeunits(tokens, 1, -1), '""', '"')
        tokens = pc.if_else(quoted, bare, tokens)
    columns["tokens"] = tokens
    is_word = ~gap & ~remark & marked(pc.not_equal(tokens, ""))
    if "number" in columns:
        is_word &= ~marked(pc.match_substring_regex(columns["number"], "[.-]"))

    words = np.flatnonzero(is_word)
    numbers, starts = np.unique(sentence[words], return_index=True)
    offsets = pa.array(np.append(starts, len(words)), pa.int32())
    values = {n: c.take(words) for n, c in columns.items() if n not in ("number", "deps", "misc")}
    if layout.tag == _SPAN:
        values["tags"] = _with_beginnings(values["tags"], starts)
    table = {name: pa.ListArray.from_arrays(offsets, column) for name, column in values.items()}

    def of_sentences(rows: np.ndarray, found: pa.Array) -> pa.Array:
        return found.take(pc.index_in(pa.array(numbers), pa.array(sentence[rows])))

    def stated(name: str) -> pa.Array:
        found = pc.extract_regex(lines.filter(remark), f"^# ?{name} = *(?P<value>.+)").flatten()[0]
        return of_sentences(np.flatnonzero(remark)[marked(found.is_valid())], found.drop_null())

    table["text"] = pc.coalesce(stated("text"), pc.binary_join(table["tokens"], " "))
    table["id"] = stated("sent_id")
    untagged = np.flatnonzero(is_word & ~parsed)
    places = pc.binary_join_element_wise("line", pa.array(untagged + first).cast(pa.string()), " ")
    table["_detail"] = of_sentences(untagged, places)
    table["_reason"] = pc.if_else(table["_detail"].is_valid(), "missing_tag", None)
    return pa.table(table)


def _with_beginnings(tags: pa.Array, starts: np.ndarray) -> pa.Array:
    """An `I-` that continues nothing begins a span, as conlleval reads it."""
    if not len(tags):
        return tags
    before = pa.concat_arrays([pa.array(["O"]), tags[:-1]])
    opens = np.zeros(len(tags), bool)
    opens[starts] = True
    beginning = pc.binary_replace_slice(tags, 0, 1, "B")
    continues = pc.or_(pc.equal(before, tags), pc.equal(before, beginning))
    stray = pc.and_(pc.starts_with(tags, "I-"), pc.or_(pc.invert(continues), pa.array(opens)))
    return pc.if_else(stray.fill_null(False), beginning, tags)
