"""Learning byte-pair pieces with SentencePiece, with each of its lossy defaults turned off."""

import io
import math

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sentencepiece import SentencePieceTrainer

from afrocorpus.errors import InputError
from afrocorpus.text.buffers import text_buffers
from afrocorpus.tokenization import tokenizer as ids
from afrocorpus.tokenization.sampling import Sample
from afrocorpus.tokenization.tokenizer import FIRST_PIECE, SPACE_MARK, SPECIAL_TOKENS, Tokenizer

SMALLEST_VOCABULARY = 320
LARGEST_DEFAULT_VOCABULARY = 32_000
_MOST_THREADS = 1024  # SentencePiece refuses more.

# No piece spans this. SentencePiece's own rule, by script, would cut at apostrophes and at the
# private-use letters of Ethiopic Dawro.
BOUNDARY = "\x1f"
_LETTERS = r"[\pL\pM\p{Co}'’]+"
_UNLEARNABLE = rf"[\x00-\x1f{SPACE_MARK}\x{{2585}}]"


def suitable_vocabulary(text_bytes: int) -> int:
    """A size at which even the last pieces occur often enough for a model to learn them."""
    size = SMALLEST_VOCABULARY + 2 * math.isqrt(text_bytes)
    return min(size // 64 * 64, LARGEST_DEFAULT_VOCABULARY)


def train_bpe(sample: Sample, vocab_size: int, threads: int = 1) -> Tokenizer:
    """At most `vocab_size` pieces: fewer if the sample runs out of pairs to merge."""
    words, counts = weighted_words(sample, vocab_size)
    return Tokenizer(sentencepiece_model(words, counts, "bpe", vocab_size, threads))


def weighted_words(sample: Sample, vocab_size: int) -> tuple[pa.ChunkedArray, np.ndarray]:
    """The sample's words, with a boundary wherever a piece must end, and their counts."""
    counts = np.rint(sample.words["count"].to_numpy()).astype(np.int64)
    words = pc.replace_substring_regex(sample.words["word"], _UNLEARNABLE, BOUNDARY)
    words = _without_rare_characters(words, counts, (vocab_size - FIRST_PIECE) * 2 // 3)
    words = pc.replace_substring_regex(words, rf"{_LETTERS}|\pN", rf"{BOUNDARY}\0{BOUNDARY}")
    return words, counts


def sentencepiece_model(
    words: pa.ChunkedArray, counts: np.ndarray, algorithm: str, vocab_size: int, threads: int
) -> bytes:
    words = pc.utf8_trim(words, BOUNDARY)
    lines = pc.binary_join_element_wise(words, pa.array(counts).cast(pa.string()), "\t")
    lines = lines.filter(pc.not_equal(words, ""))
    if len(lines) == 0:
        raise InputError("There is no text to train a tokenizer on.")
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(lines.to_pylist()),
        model_writer=model,
        input_format="tsv",
        model_type=algorithm,
        vocab_size=vocab_size,
        hard_vocab_limit=False,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        byte_fallback=True,
        character_coverage=1.0,
        split_by_unicode_script=False,
        split_by_number=False,
        pretokenization_delimiter=BOUNDARY,
        unk_id=ids.UNKNOWN,
        bos_id=ids.BEGIN,
        eos_id=ids.END,
        pad_id=ids.PAD,
        control_symbols=list(SPECIAL_TOKENS[ids.USER :]),
        num_threads=min(threads, _MOST_THREADS),
        minloglevel=2,
    )
    return model.getvalue()


def _without_rare_characters(
    words: pa.ChunkedArray, counts: np.ndarray, alphabet_size: int
) -> pa.ChunkedArray:
    """Leave all but the commonest characters to byte fallback, so that any alphabet fits."""
    text = text_buffers(words)[1].tobytes().decode()
    characters = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    frequency = np.bincount(characters, np.repeat(counts, pc.utf8_length(words).to_numpy()))
    rare = np.argsort(-frequency, kind="stable")[alphabet_size : np.count_nonzero(frequency)]
    if len(rare) == 0:
        return words
    pattern = "".join(rf"\x{{{code:x}}}" for code in rare)
    return pc.replace_substring_regex(words, f"[{pattern}]", BOUNDARY)
