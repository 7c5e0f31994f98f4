"""Words as bags of pieces, so that prefixes, endings and spelling do not hide a match."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from afrocorpus.alignment.tokens import Ids
from afrocorpus.text.buffers import Bytes, Offsets, text_buffers
from afrocorpus.text.compiling import kernel

# The kinds of piece. A stem is a word's first letters, and a gram is any four of them. A skeleton
# is its consonants, with those merged that spellings of one name confuse; a bone is any three.
NUMBER, MARK, STEM, GRAM, SKELETON, BONE = range(6)
KINDS = 6

_STEM_LETTERS = 5
_LONGEST_WORD = 24
_KIND_SHIFT = 56
_ALIKE_CONSONANTS = ("bpfv", "ckqgx", "dt", "sz", "j", "l", "r", "m", "n")
_SOUNDS = np.zeros(256, np.uint8)
for _sound, _letters in enumerate(_ALIKE_CONSONANTS, start=1):
    _SOUNDS[list(_letters.encode("ascii"))] = _sound
_C, _E, _I, _S, _Y, _NINE, _ZERO = b"ceisy90"


class Pieces(NamedTuple):
    """Word `w` has the pieces `ids[offsets[w]:offsets[w + 1]]`, and piece `p` is of `kinds[p]`."""

    offsets: Offsets
    ids: Ids
    kinds: NDArray[np.int64]
    owners: NDArray[np.int64]  # The word of each entry of `ids`.
    capitalized: NDArray[np.bool_]  # By word.

    def select(
        self, pieces: NDArray[np.bool_], words: NDArray[np.bool_] | None = None
    ) -> tuple[Offsets, Ids]:
        """`owners` and `ids` for just these pieces of these words."""
        wanted = pieces[self.ids] if words is None else pieces[self.ids] & words[self.owners]
        kept = np.flatnonzero(wanted)
        return self.owners[kept], self.ids[kept]


def cut_pieces(vocabulary: pa.Array) -> Pieces:
    starts, letters = text_buffers(vocabulary)
    offsets = np.zeros(len(starts), np.int64)
    codes = np.empty(2 * len(letters) + 2 * len(starts), np.int64)
    _cut(starts, letters, _SOUNDS, offsets, codes)
    encoded = pa.array(codes[: offsets[-1]]).dictionary_encode()
    first = letters[starts[:-1]]
    return Pieces(
        offsets,
        np.array(encoded.indices, np.int32),
        encoded.dictionary.to_numpy() >> _KIND_SHIFT,
        np.repeat(np.arange(len(vocabulary)), np.diff(offsets)),
        (first >= ord("A")) & (first <= ord("Z")),
    )


@kernel
def _cut(starts: Offsets, text: Bytes, sounds: Bytes, offsets: Offsets, codes: Offsets) -> None:
    size = 0
    for word in range(len(starts) - 1):
        start, end = starts[word], min(starts[word + 1], starts[word] + _LONGEST_WORD)
        if text[start] < 64:
            code = 0
            for at in range(start, end):
                code = (code * 67 + text[at]) & (2**48 - 1)
            kind = NUMBER if _ZERO <= text[start] <= _NINE else MARK
            codes[size] = kind << _KIND_SHIFT | code
            size += 1
        else:
            window = stem = letters = skeleton = consonants = last = 0
            for at in range(start, end):
                letter = text[at] | 32
                if letter == window & 255:
                    continue  # Oromo and Somali double the letters of a loan.
                window, letters = (window << 8 | letter) & (2**32 - 1), letters + 1
                if letters <= _STEM_LETTERS:
                    stem = stem << 8 | letter
                if letters >= 4:
                    codes[size] = GRAM << _KIND_SHIFT | window
                    size += 1
                sound = sounds[letter]
                if letter == _C and at + 1 < end:
                    after = text[at + 1]
                    if after in (_E, _I, _Y):
                        sound = sounds[_S]
                if sound != 0 and sound != last:
                    skeleton = (skeleton << 4 | sound) & (2**48 - 1)
                    consonants += 1
                    if consonants >= 3:
                        codes[size] = BONE << _KIND_SHIFT | skeleton & (2**12 - 1)
                        size += 1
                last = sound
            codes[size] = STEM << _KIND_SHIFT | stem
            size += 1
            if consonants >= 2:
                codes[size] = SKELETON << _KIND_SHIFT | skeleton
                size += 1
        offsets[word + 1] = size
