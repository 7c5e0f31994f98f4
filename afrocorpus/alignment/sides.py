"""Sorting the records that were read into the languages that were asked for."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.batch import rejections
from afrocorpus.corpus.records import COMMON_COLUMNS, Kind, kind_of, with_columns
from afrocorpus.errors import InputError
from afrocorpus.languages import UNDETERMINED, language_name, same_language
from afrocorpus.scripture.references import parse_refs

OTHER_LANGUAGE = "other_language"


def is_scripture(records: pa.Table) -> bool:
    """Whether the records are verses. Other tables have a `ref` too, and mean something else."""
    if "ref" not in records.column_names or not pa.types.is_string(records["ref"].type):
        return False
    if "printed_ref" in records.column_names:
        return True
    return bool(parse_refs(records["ref"]).valid.mean() > 0.5)


def of_pairs(pairs: pa.Table, src: str | None, tgt: str | None) -> tuple[list[pa.Table], pa.Table]:
    """The two sides of the pairs in these languages, as documents, and the others as rejections."""
    src, tgt = src or pairs["src_lang"][0].as_py(), tgt or pairs["tgt_lang"][0].as_py()
    wanted = _is_in(pairs["src_lang"], src) & _is_in(pairs["tgt_lang"], tgt)
    if not wanted.any():
        raise InputError(
            f"{_name(pairs)} has no pairs from {src} to {tgt}. Check --src-lang and --tgt-lang."
        )
    kept = pairs.filter(wanted)
    spent = ("src", "tgt", "src_lang", "tgt_lang", "score")
    shared = kept.select([name for name in kept.column_names if name not in spent])
    return [
        with_columns(shared, text=kept["src"], lang=src),
        with_columns(shared.select(COMMON_COLUMNS), text=kept["tgt"], lang=tgt),
    ], rejections(pairs.filter(~wanted), OTHER_LANGUAGE)


def stated_language(records: pa.Table, option: str) -> str:
    """The one language that the records state, for when the user names none."""
    stated = _languages(records)
    if UNDETERMINED in stated or not all(same_language(stated[0], other) for other in stated):
        raise InputError(f"{option} is needed, since {_name(records)} does not state one language.")
    return stated[0]


def by_language(records: pa.Table, wanted: Sequence[str]) -> tuple[list[pa.Table], pa.Table]:
    """The records of each wanted language, and the others as rejections."""
    stated, sides = _languages(records), []
    left = np.ones(len(records), np.bool_)
    for language in wanted:
        codes = [code for code in stated if same_language(code, language)]
        codes += [UNDETERMINED] * (len(wanted) == 1)
        mine = pc.is_in(records["lang"], pa.array(codes, pa.string())).to_numpy() & left
        if not mine.any():
            names = ", ".join(f"{language_name(code)} ({code})" for code in stated[:5])
            raise InputError(
                f"{_name(records)} has no text in {language_name(language)} ({language}), only in "
                f"{names}.\nCheck --src-lang and --tgt-lang, and the order of the inputs."
            )
        sides.append(with_columns(records if mine.all() else records.filter(mine), lang=language))
        left &= ~mine
    return sides, rejections(records.filter(left), OTHER_LANGUAGE)


def oriented(seeds: pa.Table, src: str, tgt: str) -> tuple[pa.Array, pa.Array]:
    """The texts of the seed pairs in these two languages, whichever way round they are."""
    if kind_of(seeds.column_names) is not Kind.PAIR:
        raise InputError(
            "--seed-pairs takes sentence pairs. To use two Bibles, align them by verse first."
        )
    found = []
    for names in (("src", "tgt"), ("tgt", "src")):
        fits = [_is_in(seeds[f"{n}_lang"], code) for n, code in zip(names, (src, tgt), strict=True)]
        found.append(seeds.filter(fits[0] & fits[1]).select(names).rename_columns(["src", "tgt"]))
        seeds = seeds.filter(~(fits[0] & fits[1]))
    both = pa.concat_tables(found)
    return both["src"], both["tgt"]


def _is_in(codes: pa.ChunkedArray, language: str) -> np.ndarray:
    fitting = [
        c for c in codes.unique().to_pylist() if c == UNDETERMINED or same_language(c, language)
    ]
    return pc.is_in(codes, pa.array(fitting, pa.string())).to_numpy()


def _languages(records: pa.Table) -> list[str]:
    return records["lang"].unique().to_pylist()


def _name(records: pa.Table) -> str:
    return ", ".join(records["source"].unique()[:3].to_pylist())
