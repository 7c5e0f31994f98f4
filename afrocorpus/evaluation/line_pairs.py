"""Translation test sets that come as one file a language, as NTREX and FLORES do."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath

import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import with_columns
from afrocorpus.errors import InputError
from afrocorpus.evaluation.data_sets import DataSet, file_language, held_out_split
from afrocorpus.formats.discovery import SPLIT_NAMES, split_of
from afrocorpus.formats.files import InputFile, ReadOptions
from afrocorpus.formats.reading import Records
from afrocorpus.formats.registry import PLAIN_TEXT, format_of
from afrocorpus.formats.text import is_blank
from afrocorpus.instructions.inference import named_language
from afrocorpus.languages import find, main_code

_ADVICE = "Make pairs with `afrocorpus align --by line`, and evaluate those."


def files_of_lines(records: Records) -> list[InputFile]:
    """An input's plain text, without the tables of metadata that lie beside it."""
    return [file for file in records.files if format_of(file) in (None, PLAIN_TEXT)]


def paired_lines(
    name: str, files: list[InputFile], options: ReadOptions, split: str | None
) -> DataSet:
    """Each file beside the English one, or else beside the first."""
    split = split or held_out_split(set(map(split_of, files)))
    files = [file for file in files if split in (None, split_of(file) or "train")]
    codes = [_code_before_ending(file) or file_language(file) for file in files]
    if len(files) < 2:
        raise InputError(
            f"{name}: translation needs the columns src and tgt, or a file for each language."
        )
    for file, code in zip(files, codes, strict=True):
        if code is None:
            raise file.error(f"its name states no language, as test.zul would.\n{_ADVICE}")
    if repeated := [code for code, count in Counter(codes).items() if count > 1]:
        raise InputError(f"{name} has several files in {repeated[0]}. Name one for each language.")
    sides = sorted(
        ((file, code, _lines(file, options)) for file, code in zip(files, codes, strict=True)),
        key=lambda side: main_code(side[1] or "") != "eng",
    )
    (first, src_lang, src), batches = sides[0], []
    for file, tgt_lang, tgt in sides[1:]:
        if len(src) != len(tgt):
            raise InputError(
                f"{first.name} has {len(src):,} lines but {file.name} has {len(tgt):,}, so they "
                "cannot be paired line by line.\nUse `afrocorpus align --by sentence`."
            )
        pairs = with_columns(
            tgt.select(["id", "source"]),
            src=src["text"],
            tgt=tgt["text"],
            src_lang=src_lang,
            tgt_lang=tgt_lang,
            split=split,
        )
        blank = pc.or_(is_blank(src["text"]), is_blank(tgt["text"]))
        batches.append(Batch(pairs).reject(blank, "empty"))

    def read(_: str | None) -> Iterator[Batch]:
        return iter(batches)

    return DataSet(name, read, pairs.column_names, {split}, split)


def _code_before_ending(file: InputFile) -> str | None:
    """`ref.fuc.txt` may name any language, since each of these files must name one."""
    word = file.plain_name.with_suffix("").suffix[1:]
    if file.ending != ".txt" or word in ("", *SPLIT_NAMES):
        return None
    return named_language(PurePath(file.plain_name.name)) or find(word)


def _lines(file: InputFile, options: ReadOptions) -> pa.Table:
    """Every line keeps its place, but blank ones at the end are an editor's."""
    records = Records([file], replace(options, unit="line", keep_empty=True))
    if "text" not in records.columns or any(batch.rejected for batch in records):
        raise file.error(f"not all of it is lines of text.\n{_ADVICE}")
    lines = records.table()
    filled = pc.indices_nonzero(pc.invert(is_blank(lines["text"])))
    return lines[: filled[-1].as_py() + 1 if len(filled) else 0]
