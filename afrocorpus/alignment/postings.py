"""Which pieces each run of sentences has, and which runs have each piece."""

import numpy as np
from numpy.typing import NDArray

from afrocorpus.alignment.bitext import Bitext, offsets_of
from afrocorpus.alignment.tokens import Ids
from afrocorpus.text.buffers import Offsets
from afrocorpus.text.compiling import kernel


def distinct_pieces(
    bitext: Bitext, starts: Offsets, stops: Offsets, wanted: NDArray[np.bool_]
) -> tuple[Offsets, Ids]:
    """For each run of sentences, the wanted pieces that it has, once each."""
    if not len(starts):
        return np.zeros(1, np.int64), np.zeros(0, np.int32)
    tokens = bitext.tokens
    owners, ids = bitext.pieces.select(wanted)
    word_offsets = offsets_of(owners, len(tokens.vocabulary))
    # A word has fewer than two pieces a letter, and a letter is seldom spelled with several.
    room = 2 * int((bitext.characters[stops] - bitext.characters[starts]).sum()) + 1
    while True:
        offsets, found = np.zeros(len(starts) + 1, np.int64), np.empty(room, np.int32)
        last_run = np.full(len(wanted), -1, np.int32)
        runs = tokens.offsets[starts], tokens.offsets[stops]
        if _gather(*runs, tokens.words, word_offsets, ids, last_run, offsets, found):
            return offsets, found[: offsets[-1]]
        room *= 2


def inverted(offsets: Offsets, pieces: Ids, size: int, most: int) -> tuple[Offsets, Ids]:
    """For each of `size` pieces, the first `most` runs that have it."""
    starts = np.append(0, np.minimum(np.bincount(pieces, minlength=size), most).cumsum())
    runs = np.empty(starts[-1], np.int32)
    _invert(offsets, pieces, starts, starts[:-1].copy(), runs)
    return starts, runs


@kernel
def _gather(
    starts: Offsets,
    stops: Offsets,
    words: Ids,
    word_offsets: Offsets,
    ids: Ids,
    last_run: Ids,
    offsets: Offsets,
    found: Ids,
) -> bool:
    size = 0
    for run in range(len(starts)):
        for word in words[starts[run] : stops[run]]:
            if size + word_offsets[word + 1] - word_offsets[word] >= len(found):
                return False
            for piece in ids[word_offsets[word] : word_offsets[word + 1]]:
                found[size] = piece
                size += last_run[piece] != run
                last_run[piece] = run
        offsets[run + 1] = size
    return True


@kernel
def _invert(offsets: Offsets, pieces: Ids, starts: Offsets, filled: Offsets, runs: Ids) -> None:
    for run in range(len(offsets) - 1):
        for piece in pieces[offsets[run] : offsets[run + 1]]:
            if filled[piece] < starts[piece + 1]:
                runs[filled[piece]] = run
                filled[piece] += 1
