"""A tokenizer's folder: the SentencePiece model, and its twin for `AutoTokenizer`."""

import json
from pathlib import Path
from typing import Any

from afrocorpus.tokenization.tokenizer import (
    BEGIN,
    CONFIG_FILE,
    END,
    FIRST_PIECE,
    FORMAT_VERSION,
    MODEL_FILE,
    PAD,
    SPACE_MARK,
    SPECIAL_TOKENS,
    UNKNOWN,
    Tokenizer,
)

# The library's unigram would match the special tokens and the bytes where a text spells them.
_CUT_AT_BRACKETS = {
    "type": "Split",
    "pattern": {"String": "<"},
    "behavior": "Isolated",
    "invert": False,
}


def save_tokenizer(tokenizer: Tokenizer, folder: Path, chat_template: str | None = None) -> None:
    config = {
        "afrocorpus_format": FORMAT_VERSION,
        "tokenizer_class": "PreTrainedTokenizerFast",
        "unk_token": SPECIAL_TOKENS[UNKNOWN],
        "bos_token": SPECIAL_TOKENS[BEGIN],
        "eos_token": SPECIAL_TOKENS[END],
        "pad_token": SPECIAL_TOKENS[PAD],
        "model_input_names": ["input_ids", "attention_mask"],
        "clean_up_tokenization_spaces": False,
        # A chat template can only name special tokens by spelling them.
        "split_special_tokens": chat_template is None,
    }
    if chat_template is not None:
        config["chat_template"] = chat_template
    (folder / MODEL_FILE).write_bytes(tokenizer.model)
    for name, content in ((CONFIG_FILE, config), ("tokenizer.json", _definition(tokenizer))):
        (folder / name).write_text(json.dumps(content, ensure_ascii=False), encoding="utf-8")


def _definition(tokenizer: Tokenizer) -> dict[str, Any]:
    """The same tokenizer in the format of the `tokenizers` library, which need not be installed."""
    # With real spaces in the pieces, a space mark in the text falls back to bytes and survives.
    pieces = [piece.replace(SPACE_MARK, " ") for piece in tokenizer.pieces()]
    scores = tokenizer.scores()
    is_bpe = all(score == -place for place, score in enumerate(scores[FIRST_PIECE:]))
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    return {
        "version": "1.0",
        "added_tokens": [
            {"id": number, "content": token, "special": True, **flags}
            for number, token in enumerate(SPECIAL_TOKENS)
        ],
        "normalizer": {"type": "Prepend", "prepend": " "},
        "pre_tokenizer": None if is_bpe else _CUT_AT_BRACKETS,
        "post_processor": _begin_each_text(),
        "decoder": {
            "type": "Sequence",
            "decoders": [
                {"type": "ByteFallback"},
                {"type": "Fuse"},
                {"type": "Strip", "content": " ", "start": 1, "stop": 0},
            ],
        },
        "model": {"byte_fallback": True} | (_bpe(pieces) if is_bpe else _unigram(pieces, scores)),
    }


def _bpe(pieces: list[str]) -> dict[str, Any]:
    return {
        "type": "BPE",
        "unk_token": SPECIAL_TOKENS[UNKNOWN],
        "vocab": {piece: number for number, piece in enumerate(pieces)},
        "merges": merges_of(pieces[FIRST_PIECE:]),
    }


def _unigram(pieces: list[str], scores: list[float]) -> dict[str, Any]:
    return {"type": "Unigram", "unk_id": UNKNOWN, "vocab": list(zip(pieces, scores, strict=True))}


def merges_of(pieces: list[str]) -> list[tuple[str, str]]:
    """SentencePiece joins any two neighbours that make a piece, earliest piece first."""
    known = set(pieces)
    halves = ((piece[:cut], piece[cut:]) for piece in pieces for cut in range(1, len(piece)))
    return [(left, right) for left, right in halves if left in known and right in known]


def _begin_each_text() -> dict[str, Any]:
    token = SPECIAL_TOKENS[BEGIN]
    begin = {"SpecialToken": {"id": token, "type_id": 0}}
    first, second = ({"Sequence": {"id": name, "type_id": 0}} for name in "AB")
    return {
        "type": "TemplateProcessing",
        "single": [begin, first],
        "pair": [begin, first, begin, second],
        "special_tokens": {token: {"id": token, "ids": [BEGIN], "tokens": [token]}},
    }
