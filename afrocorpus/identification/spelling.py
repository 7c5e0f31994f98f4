"""How a language spells: a Kneser-Ney model of the letters of its distinct words.

The model is stored as one weight for each n-gram, such that a word's log probability is the sum
of the weights of its n-grams. An n-gram's weight is what it adds to the estimate of the order
below, plus what backing off from it costs, so scoring never has to search for the longest match.
"""

from dataclasses import dataclass

import numpy as np

from afrocorpus.identification.tables import LARGEST_VALUE, address, pack, pattern, probe
from afrocorpus.identification.vocabulary import Floats, Vocabulary, group
from afrocorpus.identification.words import BOUNDARY, LONGEST_WORD, Integers, extend_hash
from afrocorpus.text.compiling import bare_kernel, inlined

ORDER = 5
BACKGROUND_ORDER = 3
STEP = 0.25  # Stored log probabilities are whole multiples of this.

_UNSEEN_LETTER = -11.0
_LOWEST_WEIGHT = -20
_DISCOUNTS = np.array([0, 0.85, 1.3, 1.6])  # For counts of 0, 1, 2, and more.
_BLOCK = 16
_PRUNING = 7e-5


@dataclass
class _Order:
    """The distinct n-grams of one length: `groups` numbers the one that ends at each position."""

    keys: Integers
    groups: Integers
    examples: Integers
    occurrences: Integers


def ngram_keys(vocabulary: Vocabulary, order: int) -> list[Integers]:
    """For each length up to `order`, the hash of the n-gram that ends at each symbol."""
    extend = extend_hash.py_func  # type: ignore[attr-defined]
    keys = [extend(0, vocabulary.symbols)]
    while len(keys) < order:
        keys.append(extend(np.roll(keys[-1], 1), vocabulary.symbols))
    return keys


def estimate_spelling(vocabulary: Vocabulary, order: int) -> tuple[Integers, Floats]:
    """The table of weights, and the log probability of the spelling of each word."""
    word, place = vocabulary.positions()
    orders = [_order(keys, place, n) for n, keys in enumerate(ngram_keys(vocabulary, order), 1)]
    # The boundary before a word is context only, and shares the entry of the one after it.
    orders[0].groups[place == 0] = orders[0].groups[-1]
    weights: list[Floats] = []
    log_chances = np.zeros(len(word))
    for n, current in enumerate(orders, 1):
        counts = current.occurrences
        if n < order:
            continuations = np.bincount(current.groups[orders[n].examples], minlength=len(counts))
            opens_word = (place[current.examples] == n - 1) & (n > 1)
            counts = np.where(opens_word, counts, continuations)
        if n == 1:
            chances = counts / counts.sum()
            weights.append(np.maximum(np.log(chances) - _UNSEEN_LETTER, 0))
        else:
            shorter = orders[n - 2].groups
            context = shorter[current.examples - 1]
            discounts = _DISCOUNTS[np.minimum(counts, 3)]
            totals = np.bincount(context, counts, len(chances))
            freed = np.bincount(context, discounts, len(chances))
            backoff = np.where(totals > 0, freed / np.maximum(totals, 1), 1).clip(0.01)
            inherited = backoff[context] * chances[shorter[current.examples]]
            chances = (counts - discounts) / totals[context] + inherited
            weights[-1] += np.log(backoff)
            weights.append(np.log(chances / inherited))
        inside = place >= max(n - 1, 1)
        log_chances[inside] = np.log(chances)[current.groups[inside]]
    spelt = np.bincount(word, log_chances).astype(float)
    return _table(orders, np.concatenate(weights), vocabulary), spelt


def _order(keys: Integers, place: Integers, length: int) -> _Order:
    inside = np.flatnonzero(place >= max(length - 1, 1))
    found, examples = group(keys[inside])
    groups = np.zeros(len(keys), np.int64)
    groups[inside] = found
    return _Order(keys[inside[examples]], groups, inside[examples], np.bincount(found))


def _table(orders: list[_Order], weights: Floats, vocabulary: Vocabulary) -> Integers:
    keys = np.concatenate([order.keys for order in orders])
    importance = np.concatenate([order.occurrences for order in orders]) * np.abs(weights)
    steps = np.rint(weights / STEP).astype(np.int64)
    steps = steps.clip(_LOWEST_WEIGHT, _LOWEST_WEIGHT + LARGEST_VALUE)
    kept = (steps != 0) & (importance > _PRUNING * len(vocabulary.keys))
    return pack(keys[kept], steps[kept] & LARGEST_VALUE, importance[kept])


@inlined
def new_ngrams() -> Integers:
    """Room for the n-grams of one word: their addresses, their patterns, and what is found."""
    return np.zeros((3, ORDER * (LONGEST_WORD + 3) + _BLOCK), np.int64)


@inlined
def _note(ngrams: Integers, at: int, key: int) -> None:
    ngrams[0, np.uint64(at)], ngrams[1, np.uint64(at)] = address(key), pattern(key)


@bare_kernel
def list_ngrams(symbols: Integers, start: int, end: int, order: int, ngrams: Integers) -> int:
    """Hash a word's n-grams once, for any number of languages; return how many there are."""
    one, two, three, four, count = extend_hash(0, BOUNDARY), 0, 0, 0, 0
    for at in range(start, end + 1):
        symbol = symbols[np.uint64(at)]
        five = extend_hash(four, symbol)
        four = extend_hash(three, symbol)
        three = extend_hash(two, symbol)
        two = extend_hash(one, symbol)
        one = extend_hash(0, symbol)
        _note(ngrams, count, one)
        _note(ngrams, count + 1, two)
        _note(ngrams, count + 2, three)
        if order == ORDER:
            _note(ngrams, count + 3, four)
            _note(ngrams, count + 4, five)
        count += min(order, at - start + 2)  # Any that reach back before the word are overwritten.
    return count


@bare_kernel
def spelling_cost(
    ngrams: Integers, count: int, letters: int, buckets: Integers, first: int, size: int
) -> int:
    """Minus the log probability, in steps, of the word whose n-grams have been listed."""
    found = ngrams[2]
    for at in range(count):
        found[at] = probe(buckets, first, size, ngrams[0, at], ngrams[1, at])
    for at in range(_BLOCK):
        found[np.uint64(count + at)] = -1
    # Whole blocks of entries are compared by vector instructions.
    entries, total = found.view(np.uint16), np.int16(0)
    for at in range((count + _BLOCK - 1) // _BLOCK * _BLOCK * 4):
        weight = ((entries[at] - _LOWEST_WEIGHT) & LARGEST_VALUE) + _LOWEST_WEIGHT
        total = np.int16(total + (weight if entries[at] <= LARGEST_VALUE else 0))
    return int(-_UNSEEN_LETTER / STEP) * (letters + 1) - int(total)
