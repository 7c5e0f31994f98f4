"""Each pair as two instructions, one in each direction."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.ids import child_ids
from afrocorpus.corpus.records import constant, flat, only_value, with_columns
from afrocorpus.errors import InputError
from afrocorpus.instructions.library import Library, PromptMode
from afrocorpus.instructions.prompting import drawn
from afrocorpus.languages import UNDETERMINED, main_code

# Opposite one of these, the other side is the language that the data is for.
_PIVOT_RANK = {"fra": 1, "eng": 2}
# These say which side is which, so half of the instructions would have them backwards.
_PAIR_ONLY = ("src", "tgt", "src_lang", "tgt_lang", "src_index", "tgt_index")


def translations(pairs: pa.Table, library: Library, mode: PromptMode, seed: int) -> pa.Table:
    row = np.arange(len(pairs)).repeat(2)
    reverse = np.arange(len(row)) % 2
    texts = pa.concat_arrays([flat(pairs["src"]), flat(pairs["tgt"])])
    languages, numbers = language_pairs(pairs)
    directions = [way for pair in languages for way in (pair, pair[::-1])]
    direction = numbers[row] * 2 + reverse
    prompts = [_prompts(source, target, library, mode) for source, target in directions]
    rest = pairs.drop_columns([name for name in _PAIR_ONLY if name in pairs.column_names])
    rest = rest.take(row)
    return with_columns(
        rest,
        id=child_ids(rest["id"], pa.array(["forward", "reverse"]).take(reverse)),
        parent_id=rest["id"],
        instruction=drawn(prompts, direction, mode, seed, pairs["id"]),
        inputs=texts.take(row + len(pairs) * reverse),
        targets=texts.take(row + len(pairs) * (1 - reverse)),
        task=constant("translation", len(row)),
        lang=pa.array([native_sides(*way)[0] for way in directions]).take(direction),
        src_lang=pa.array([way[0] for way in directions]).take(direction),
        tgt_lang=pa.array([way[1] for way in directions]).take(direction),
    )


def language_pairs(pairs: pa.Table) -> tuple[list[tuple[str, ...]], np.ndarray]:
    """The distinct pairs of languages, and which of them each record has."""
    sides = pairs["src_lang"], pairs["tgt_lang"]
    uniform, codes = zip(*map(only_value, sides), strict=True)
    if all(uniform):
        return [codes], np.zeros(len(pairs), np.int64)
    encoded = flat(pc.binary_join_element_wise(*sides, " ")).dictionary_encode()
    found = [tuple(both.split(" ")) for both in encoded.dictionary.to_pylist()]
    return found, encoded.indices.to_numpy()


def native_sides(source: str, target: str) -> list[str]:
    """The sides that a native prompt may be in, the source first."""
    ranks = {code: _PIVOT_RANK.get(main_code(code), 0) for code in (source, target)}
    return [code for code, rank in ranks.items() if rank == min(ranks.values())]


def _prompts(source: str, target: str, library: Library, mode: PromptMode) -> list[str]:
    if UNDETERMINED in (source, target):
        raise InputError(
            "A prompt must name both languages, and some pairs do not state theirs.\n"
            "Give the pairs src_lang and tgt_lang columns."
        )
    templates = library.chosen("translation", native_sides(source, target), mode)
    names = {"source": templates.name_of(source), "target": templates.name_of(target)}
    return templates.filled("translation", **names)
