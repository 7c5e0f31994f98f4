"""The first step: naive Bayes on trigrams, over all languages at once, picks a few candidates."""

import numpy as np
from numpy.typing import NDArray

from afrocorpus.identification.model import SKETCH_ROWS
from afrocorpus.identification.words import BOUNDARY, END, SKIPPED, START, Integers, extend_hash
from afrocorpus.text.buffers import Bytes
from afrocorpus.text.compiling import bare_kernel, inlined

Sums = NDArray[np.int16]

CANDIDATES = 6
SKETCH_STEP = 0.4
MOST_TRIGRAMS = 56
EXCLUDED = -20_000


@inlined
def sketch_row(key: int) -> int:
    return (key >> 40) & (SKETCH_ROWS - 1)


@bare_kernel
def sum_trigrams(
    symbols: Integers, words: Integers, sketch: Bytes, head_starts: Sums, rows: Integers, sums: Sums
) -> int:
    """Fill `sums` with each language's score, and return the number of trigrams read."""
    count = 0
    for word in range(len(words)):
        if words[word, SKIPPED] or count >= MOST_TRIGRAMS:
            continue
        start = words[word, START]
        one = extend_hash(0, symbols[start])
        two = extend_hash(extend_hash(0, BOUNDARY), symbols[start])
        for at in range(start + 1, words[word, END] + 1):
            symbol = symbols[np.uint64(at)]
            rows[np.uint64(count)] = sketch_row(extend_hash(two, symbol))
            two, one = extend_hash(one, symbol), extend_hash(0, symbol)
            count += 1
    for padding in range(count, count + 8):
        rows[padding] = SKETCH_ROWS
    for language in range(len(sums)):
        sums[language] = head_starts[language]
    # Eight values of four bits fit a byte, so the adding is done 32 columns to an instruction.
    lows, highs = sums[: sketch.shape[1]], sums[sketch.shape[1] :]
    for at in range(0, count, 8):
        r0, r1, r2, r3 = rows[at], rows[at + 1], rows[at + 2], rows[at + 3]
        r4, r5, r6, r7 = rows[at + 4], rows[at + 5], rows[at + 6], rows[at + 7]
        for k in range(sketch.shape[1]):
            a, b, c, d = sketch[r0, k], sketch[r1, k], sketch[r2, k], sketch[r3, k]
            e, f, g, h = sketch[r4, k], sketch[r5, k], sketch[r6, k], sketch[r7, k]
            high = np.uint8((a >> 4) + (b >> 4) + (c >> 4) + (d >> 4))
            high = np.uint8(high + (e >> 4) + (f >> 4) + (g >> 4) + (h >> 4))
            lows[k] += np.uint8(a + b + c + d + e + f + g + h - 16 * high)
            highs[k] += high
    return count


@bare_kernel
def leaders(sums: Sums, margin: int, chosen: Integers) -> int:
    """Fill `chosen` with the best languages within `margin` of the first; return how many."""
    best = np.int16(EXCLUDED)
    for language in range(len(sums)):
        best = max(best, sums[language])
    least, count = best - margin, 0
    for language in range(len(sums)):
        if sums[language] > least:
            place = count = min(count + 1, len(chosen))
            while place > 1 and sums[chosen[place - 2]] < sums[language]:
                chosen[place - 1] = chosen[place - 2]
                place -= 1
            chosen[place - 1] = language
            if count == len(chosen):
                least = sums[chosen[-1]]
    return count
