"""Learning unigram pieces (Kudo 2018) that SentencePiece and `tokenizers` choose alike."""

import struct

import pyarrow.compute as pc

from afrocorpus.tokenization.bpe import BOUNDARY, sentencepiece_model, weighted_words
from afrocorpus.tokenization.sampling import Sample
from afrocorpus.tokenization.tokenizer import Tokenizer

# The two libraries add scores in 32 and in 64 bits. Sums of sixteenths are exact in both, so
# they break ties alike.
_STEPS_IN_ONE = 16


def train_unigram(sample: Sample, vocab_size: int) -> Tokenizer:
    words, counts = weighted_words(sample, vocab_size)
    # The export cuts text at each "<", so that nothing can spell <s> or <0x41>.
    words = pc.replace_substring(words, "<", f"{BOUNDARY}<{BOUNDARY}")
    # The order in which threads add up would change the pieces.
    model = sentencepiece_model(words, counts, "unigram", vocab_size, threads=1)
    return Tokenizer(_with_rounded_scores(model))


def _with_rounded_scores(model: bytes) -> bytes:
    """A model starts with its pieces: 0A length, 0A length text, 15 score, and perhaps a type."""
    rounded, start = bytearray(model), 0
    while rounded[start] == 0x0A:
        place = start + 5 + rounded[start + 3]
        (score,) = struct.unpack_from("<f", rounded, place)
        struct.pack_into("<f", rounded, place, round(score * _STEPS_IN_ONE) / _STEPS_IN_ONE)
        start += 2 + rounded[start + 1]
    return bytes(rounded)
