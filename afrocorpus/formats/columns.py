"""The columns of people's tables, brought to the names that records have."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus import languages
from afrocorpus.corpus.ids import child_ids
from afrocorpus.corpus.records import COMMON_COLUMNS, kind_of, text_columns, with_columns
from afrocorpus.corpus.schemas import as_strings
from afrocorpus.formats.files import InputFile, ReadOptions

# For each of our names, the headers that mean it, the surest first. Case, spaces and
# underscores do not count.
_SYNONYMS = {
    "id": "id",
    "url": "url link",
    "license": "license licence",
    "split": "split",
    "lang": "lang language langid langcode languagecode",
    "src": "src sourcetext sourcestring sourcesentence srctext",
    "tgt": "tgt targettext targetstring targetsentence tgttext trg",
    "src_lang": "srclang sourcelang sourcelanguage",
    "tgt_lang": "tgtlang targetlang targetlanguage trglang",
    "tokens": "tokens",
    "tags": "tags nertags postags upos",
}
_BODY = ("text", "texts", "sentence", "content", "body", "article", "tweet", "tweets", "message")
_TEXT = (
    *_BODY,
    *("utterance", "paragraph", "document", "comment", "review", "post", "transcript"),
    *("transcription", "headline", "title", "word"),
)
_LABEL = ("label", "labels", "category", "sentiment", "topic", "intent", "class")
_HEADINGS = ("headline", "title")
_TRANSLATION = ("translation", "translations", "translated", "translatedtext")
_AROUND_A_LANGUAGE = re.compile(
    r"(?i)^(text|sentence|translation)[ _]"
    r"|[ _]\(?(text|sentence|translation|version|source|target|original)s?\)?$"
)
_SAMPLED_ROWS = 200
_PLAIN = "source question context answers premise hypothesis instruction inputs targets ref score"
# Nearly any three letters are a language code. These are likelier to be what they say.
_NOT_LANGUAGES = frozenset(
    "id no nr url ref src tgt tag key age day row idx num len pos sex uid doc set col cat "  # noqa: SIM905
    "top end val max min sum type name date time page note male to is as or pk ts "
    "geo lat lng alt bio".split()
)


def named(table: pa.Table, file: InputFile, options: ReadOptions) -> Iterator[pa.Table]:
    """The table as records. One with three or more languages gives pairs with the first."""
    table = _chosen(_unnested(table), file, options)
    given = table.column_names
    names = _recognised(tuple(given))
    table = table.rename_columns(names)
    if "text" in names and _key(heading := given[names.index("text")]) in _HEADINGS:
        _refuse_if_only_heading(table, heading, file)
    if kind_of(names):
        yield _labelled(_with_plain_texts(table, file))
        return
    if "targets" in names and {"instruction", "inputs"} & set(names):  # either is the whole prompt
        yield with_columns(table, **{"inputs" if "instruction" in names else "instruction": ""})
        return
    found = {n: code for n, code in _language_columns(names).items() if _may_be_text(table[n])}
    if len(found) == 1 and (other := next((n for n in names if _key(n) in _TRANSLATION), None)):
        wanted = (options.tgt_lang, options.src_lang, options.lang)
        [own] = found.values()
        others = (code for code in wanted if code and not languages.same_language(code, own))
        found[other] = next(others, languages.UNDETERMINED)
    if len(found) == 1:
        [(name, code)] = found.items()
        # In a word list with no header, the first word is often some language's name or code.
        expected = options.lang and languages.same_language(code, options.lang)
        if not (expected or _has_known_name(names) or languages.has_profile(code)):
            raise _no_text(file, names)
        table = table.rename_columns(["text" if old == name else old for old in names])
        yield _labelled(table if "lang" in names else with_columns(table, lang=code))
    elif found:
        yield from _pairs(table, found, file, options)
    elif "tokens" in names:
        yield _with_joined_tokens(table)
    else:
        raise _no_text(file, names)


def is_header(cells: Sequence[str], options: ReadOptions) -> bool:
    """Whether a row names columns that we can read."""
    cells = [cell.strip() for cell in cells]
    if wanted := [name for name in options.columns.values() if not name.isdigit()]:
        return any(_position(name, cells) is not None for name in wanted)
    if max(map(len, cells), default=0) > 80:
        return False
    names = _recognised(tuple(cells))
    if kind_of(names) or "tokens" in names:
        return True
    found = _language_columns(names)
    # In a row of words one may well be a language's name; alone, it needs company that we know.
    return bool(len(found) > 1 or (found and (len(names) == 1 or _has_known_name(names))))


def is_unmistakable_header(cells: Sequence[str]) -> bool:
    """Whether no row of a word list, such as `message` beside `ujumbe`, would look like this."""
    names = _recognised(tuple(cell.strip() for cell in cells))
    codes = _language_columns(names).values()
    is_parallel = sum(map(languages.has_profile, codes)) > 1 or (len(codes) == len(names) > 1)
    return is_header(cells, ReadOptions()) and (is_parallel or _has_known_name(names))


def _may_be_text(column: pa.ChunkedArray) -> bool:
    """`Tel` is a code for Telugu, but not above telephone numbers."""
    cells = as_strings(column[:_SAMPLED_ROWS].drop_null())
    return (
        len(cells) < 2 or not pc.all(pc.match_substring_regex(cells, r"^[\d\s.,:/()+-]+$")).as_py()
    )


def _refuse_if_only_heading(table: pa.Table, heading: str, file: InputFile) -> None:
    """A title is the text only where no other column holds the article."""

    def words(column: pa.ChunkedArray) -> int:
        return pc.sum(pc.count_substring_regex(as_strings(column), r"[^\s፡]+")).as_py() or 0

    sample = table[:_SAMPLED_ROWS]
    counts = dict(zip(sample.column_names, map(words, sample.columns), strict=True))
    longest = max(counts, key=counts.__getitem__)
    if counts[longest] > max(3 * counts["text"], 8 * len(sample)):
        raise file.error(
            f"{longest} holds far more text than {heading}. Say which is the text: "
            f"--column text={longest}, or --column text={heading}."
        )


def _has_known_name(names: Sequence[str]) -> bool:
    return any(_key(name) in (*_SYNONYMS, *_LABEL) for name in names)


def _with_plain_texts(table: pa.Table, file: InputFile) -> pa.Table:
    """A list or an object in the place of a text would become text with JSON's brackets in it."""
    for name in {"text", "src", "tgt"}.intersection(text_columns(table.column_names)):
        if pa.types.is_nested(table[name].type):
            raise file.error(
                f"{name} holds lists or objects, not text. Save each text as a record of its "
                "own, or name another column with --column."
            )
    return table


def _no_text(file: InputFile, names: Sequence[str]) -> Exception:
    return file.error(
        f"no column is plainly the text. The columns are: {_listed(names)}. Name it with "
        "--column text=NAME, or for pairs --column src=NAME --column tgt=NAME. "
        "Without a header, count from 1: --column text=2."
    )


def _listed(names: Sequence[str]) -> str:
    shown = (name if len(name) <= 30 else f"{name[:27]}..." for name in names[:20])
    return ", ".join(shown) + (", ..." if len(names) > 20 else "")


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def _position(wanted: str, names: Sequence[str]) -> int | None:
    for candidates, name in ((list(names), wanted), (list(map(_key, names)), _key(wanted))):
        if name in candidates:
            return candidates.index(name)
    return int(wanted) - 1 if wanted.isdecimal() and 1 <= int(wanted) <= len(names) else None


def _unnested(table: pa.Table) -> pa.Table:
    """{"translation": {"en": ..., "zul": ...}} as a column for each language."""
    if "translation" not in table.column_names or {"text", "src"} & set(table.column_names):
        return table
    if not pa.types.is_struct(table["translation"].type):
        return table
    column = table["translation"]
    sides = dict(zip(column.type.names, column.flatten(), strict=True))
    return with_columns(table.drop_columns("translation"), **sides)


def _chosen(table: pa.Table, file: InputFile, options: ReadOptions) -> pa.Table:
    """Apply --column. A column that already had the wanted name is kept under another."""
    before = table.column_names
    names = list(before)
    for ours, theirs in options.columns.items():
        position = _position(theirs, before)
        if position is None:
            raise file.error(f"there is no column {theirs}. The columns are: {_listed(before)}.")
        names = [f"original_{name}" if name == ours else name for name in names]
        names[position] = ours
        stated = ours in ("src", "tgt") and _language_columns([before[position]])
        if stated and not any(_key(name) in _SYNONYMS[f"{ours}_lang"].split() for name in names):
            table = table.append_column("", pa.repeat(stated[before[position]], len(table)))
            names.append(f"{ours}_lang")
    return table.rename_columns(names)


@lru_cache(maxsize=256)
def _recognised(given: tuple[str, ...]) -> list[str]:
    names = list(given)
    if set(COMMON_COLUMNS) <= set(names) and kind_of(names):
        return names
    keys = list(map(_key, names))

    def adopt(ours: str, synonyms: Sequence[str]) -> None:
        found = [keys.index(synonym) for synonym in synonyms if synonym in keys]
        if found and ours not in names:
            names[found[0]] = ours

    for ours, synonyms in _SYNONYMS.items():
        adopt(ours, synonyms.split())
    for ours in (*_PLAIN.split(), "label", "text"):
        adopt(ours, [ours])
    if not kind_of(names) and {"source", "target"} <= set(keys):
        adopt("src", ["source"])
        adopt("tgt", ["target"])
    if not kind_of(names) and "context" in names:
        adopt("question", [key for key in keys if key.startswith("question")])
    # Alpaca's files have a `text` too, which only repeats the others.
    if "instruction" in names and (not kind_of(names) or {"input", "output"} <= set(keys)):
        adopt("inputs", ["input", "context"])
        adopt("targets", ["output", "response"])
    # Beside a text, `tokens` with no tags is often a count, and `fav` or `ret` is no language.
    codes = _language_columns(names).values()
    is_parallel = len(codes) > 1 and any(map(languages.has_profile, codes))
    if not kind_of(names) and not is_parallel and not {"tokens", "tags"} <= set(names):
        adopt("text", _TEXT if len(codes) < 2 and "tokens" not in names else _BODY)
    return names


def _language_columns(names: Sequence[str]) -> dict[str, str]:
    found = {}
    for name in names:
        bare = _AROUND_A_LANGUAGE.sub("", name.strip())
        common = _key(bare) in _NOT_LANGUAGES or _key(bare) in (*_SYNONYMS, *_TEXT, *_LABEL)
        if len(bare) <= 30 and not common and (code := languages.find(bare)):
            found[name] = code
    return found


def _pairs(
    table: pa.Table, found: dict[str, str], file: InputFile, options: ReadOptions
) -> Iterator[pa.Table]:
    def in_language(wanted: str | None) -> list[str]:
        return [name for name in found if wanted and languages.same_language(found[name], wanted)]

    for wanted in (options.src_lang, options.tgt_lang):
        if wanted and not in_language(wanted):
            raise file.error(f"no column is in {wanted}. The languages are: {_listed([*found])}.")
    targets = in_language(options.tgt_lang)
    source = next(
        iter(in_language(options.src_lang) + [n for n in found if n not in targets]), None
    )
    source = source or targets[0]
    targets = [name for name in targets or found if name != source]
    rest = table.drop_columns([source, *targets])
    rest = rest.rename_columns(
        [f"original_{name}" if name in ("src", "tgt") else name for name in rest.column_names]
    )
    untranslated = pa.repeat(True, len(table))
    for target in targets:
        untranslated = pc.and_(untranslated, table[target].is_null())
    for target in targets:
        sides = {"src": table[source], "tgt": table[target]}
        pairs = with_columns(rest, **sides, src_lang=found[source], tgt_lang=found[target])
        if len(targets) > 1:
            if "id" in pairs.column_names:
                pairs = with_columns(pairs, id=child_ids(as_strings(pairs["id"]), found[target]))
            # A gap in one language is no record; a row with no translation at all is one.
            filled = table[target].is_valid()
            pairs = pairs.filter(pc.or_(filled, untranslated) if target == targets[0] else filled)
        yield pairs


def _labelled(table: pa.Table) -> pa.Table:
    """`label` repeats a column such as `category`, which keeps its own name too."""
    names = table.column_names
    if "label" in names or set(COMMON_COLUMNS) <= set(names) or text_columns(names) != ("text",):
        return table
    keys = list(map(_key, names))
    found = [keys.index(synonym) for synonym in _LABEL if synonym in keys]
    return with_columns(table, label=table.column(found[0])) if found else table


def _with_joined_tokens(table: pa.Table) -> pa.Table:
    with suppress(pa.ArrowException):
        return with_columns(table, text=pc.binary_join(table["tokens"], " "))
    return with_columns(table, text=as_strings(table["tokens"]))
