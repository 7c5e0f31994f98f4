"""TMX translation memories. A record's other columns travel as properties of its unit."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from importlib.metadata import version
from itertools import chain, product
from string import ascii_lowercase
from typing import BinaryIO, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus import languages
from afrocorpus.corpus.records import text_columns
from afrocorpus.corpus.schemas import as_json, as_strings
from afrocorpus.errors import InputError
from afrocorpus.formats import rows
from afrocorpus.formats.escaping import NOT_XML, attribute, escaped, rewritten
from afrocorpus.formats.files import InputFile, ReadOptions
from afrocorpus.formats.segments import CHARACTER, language_of, segment_text
from afrocorpus.formats.text import joined_bytes
from afrocorpus.formats.xml import XML_LANG, Element, elements, local_name, root_name
from afrocorpus.languages.registry import by_code
from afrocorpus.text.buffers import Texts

_OWN_COLUMNS = ("id", "src", "tgt", "src_lang", "tgt_lang")
_TOOL = "afrocorpus"
_TEXT, _JSON = "x-", "x-json:"


class _Variant(NamedTuple):
    tag: str
    code: str | None
    text: str | None

    def is_in(self, language: str | None) -> bool:
        return bool(self.code and language and _same_language(self.code, language))


_same_language = lru_cache(maxsize=1024)(languages.same_language)


def recognises(file: InputFile) -> bool:
    return root_name(file) == "tmx"


def read(file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    return rows.tables(_pairs(file, options), file)


def _pairs(file: InputFile, options: ReadOptions) -> Iterator[rows.Row]:
    usual_source, exact = "", False
    for unit in elements(file, ("header", "tu")):
        if local_name(unit) == "header":
            usual_source, exact = unit.get("srclang", ""), unit.get("creationtool") == _TOOL
            continue
        variants = [_variant(tuv, file, exact) for tuv in unit.iterchildren("{*}tuv")]
        source, targets = _sides(variants, unit.get("srclang") or usual_source, options)
        shared = _properties(unit) | {"src": source.text, "src_lang": source.code}
        name = unit.get("tuid") or None
        for number, target in enumerate(targets):
            own_name = name and (name if len(targets) == 1 else f"{name}.{number}")
            yield shared | {"id": own_name, "tgt": target.text, "tgt_lang": target.code}
        if not targets:
            yield shared | {"id": name, "tgt": None, "tgt_lang": None, "_reason": "untranslated"}


def _variant(tuv: Element, file: InputFile, exact: bool) -> _Variant:
    tag = tuv.get(XML_LANG) or tuv.get("lang") or ""
    text = segment_text(next(tuv.iterchildren("{*}seg"), None), exact)
    return _Variant(tag.lower(), language_of(tag, file, tuv), text)


def _sides(
    variants: list[_Variant], stated: str, options: ReadOptions
) -> tuple[_Variant, list[_Variant]]:
    """The source, and each translation of it that is wanted."""
    if not variants:
        return _Variant("", None, None), []
    source = max(
        variants,
        key=lambda variant: (
            variant.is_in(options.src_lang),
            not variant.is_in(options.tgt_lang),
            variant.tag == stated.lower(),
            variant.is_in(stated.partition("-")[0]),
        ),
    )
    others = [variant for variant in variants if variant is not source]
    if options.src_lang and not source.is_in(options.src_lang) and source.code != "und":
        return source, []
    if options.tgt_lang:
        return source, [v for v in others if v.is_in(options.tgt_lang) or v.code in (None, "und")]
    # British beside American English is no translation, if the unit has a real one.
    return source, [variant for variant in others if not variant.is_in(source.code)] or others


def _properties(unit: Element) -> rows.Row:
    found: rows.Row = {}
    for element in unit.iterchildren("{*}prop"):
        kind, value = element.get("type", ""), element.text or ""
        name = kind.removeprefix(_JSON if kind.startswith(_JSON) else _TEXT)
        if kind.startswith(_JSON):
            with suppress(ValueError, RecursionError):
                value = json.loads(as_json(json.loads(value)).encode().decode())
        if name and name not in ("_reason", "_detail"):
            found[name] = value
    return found


def save(
    stream: BinaryIO,
    schema: pa.Schema,
    tables: Iterable[pa.Table],
    ending: str,
    changed: Counter[str],
) -> None:
    if text_columns(schema.names) != ("src", "tgt"):
        raise InputError("A .tmx file holds pairs, and these records are not. Use .jsonl or .tsv.")
    tables = iter(tables)
    first = next(tables)
    header = (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n<header creationtool='
        f'"{_TOOL}" creationtoolversion="{version(_TOOL)}" segtype="sentence" o-tmf="{_TOOL}" '
        f'adminlang="en" srclang="{_tags(first["src_lang"])[0]}" datatype="plaintext"/>\n<body>\n'
    )
    stream.write(header.encode())
    for table in chain([first], tables):
        stream.write(_units(table, changed))
    stream.write(b"</body>\n</tmx>\n")


def _units(table: pa.Table, changed: Counter[str]) -> memoryview:
    tags = {side: _tags(table[f"{side}_lang"]) for side in ("src", "tgt")}
    names = attribute(_legal(table["id"], changed))
    pieces = ['<tu tuid="', names, '" srclang="', tags["src"], '">\n']
    for name in table.column_names:
        if name not in _OWN_COLUMNS and table[name].null_count < len(table):
            pieces.append(_property(name, table[name], changed))
    for side, tag in tags.items():
        text, count = rewritten(escaped(table[side].fill_null("")), NOT_XML, _placeholder)
        changed.update({"control characters written as placeholders": count} if count else {})
        pieces += ['  <tuv xml:lang="', tag, '"><seg>', text, "</seg></tuv>\n"]
    return joined_bytes(*pieces, "</tu>\n")


def _placeholder(found: re.Match[str]) -> str:
    return f'<ph type="{CHARACTER}">{ord(found[0]):04X}</ph>'


def _legal(texts: Texts, changed: Counter[str]) -> Texts:
    """Outside a segment, TMX has no way to write a control character."""
    texts, count = rewritten(texts, NOT_XML, lambda _: "\ufffd")
    changed.update({"control characters replaced outside the text": count} if count else {})
    return texts


def _property(name: str, column: pa.ChunkedArray, changed: Counter[str]) -> Texts:
    typed = column.type != pa.string()
    if typed and not pa.types.is_integer(column.type):
        column = pa.array([None if v is None else as_json(v) for v in column.to_pylist()])
    kind = attribute(_legal(pa.array([(_JSON if typed else _TEXT) + name]), changed))[0]
    values = escaped(_legal(as_strings(column), changed))
    whole = pc.binary_join_element_wise(f'  <prop type="{kind}">', values, "</prop>\n", "")
    return whole.fill_null("")


def _tags(codes: pa.ChunkedArray) -> Texts:
    distinct = codes.unique()
    return pa.array(map(_tag, distinct.to_pylist())).take(pc.index_in(codes, distinct))


@lru_cache(maxsize=1024)
def _tag(code: str) -> str:
    """Translators' tools expect BCP 47, which has two letters where ISO 639-1 does."""
    base, *script = code.split("_")
    pairs = map("".join, product(ascii_lowercase, repeat=2))
    short = (pair for pair in pairs if (language := by_code(pair)) and language.code == base)
    return "-".join([next(short, base), *script])
