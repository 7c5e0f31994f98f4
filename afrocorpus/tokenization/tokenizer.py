"""A trained tokenizer: any text goes to ids and comes back unchanged."""

import json
from collections.abc import Sequence
from pathlib import Path

from sentencepiece import SentencePieceProcessor

from afrocorpus.errors import InputError

FORMAT_VERSION = 1
MODEL_FILE = "tokenizer.model"
CONFIG_FILE = "tokenizer_config.json"

SPECIAL_TOKENS = ("<unk>", "<s>", "</s>", "<pad>", "<|user|>", "<|assistant|>")
UNKNOWN, BEGIN, END, PAD, USER, ASSISTANT = range(len(SPECIAL_TOKENS))
FIRST_BYTE = len(SPECIAL_TOKENS)
FIRST_PIECE = FIRST_BYTE + 256

SPACE_MARK = "\u2581"


class Tokenizer:
    def __init__(self, model: bytes) -> None:
        self.model = model
        self._processor = SentencePieceProcessor()
        self._processor.load_from_serialized_proto(model)  # The constructor skips an empty one.

    def __len__(self) -> int:
        return self._processor.get_piece_size()

    @classmethod
    def load(cls, folder: Path) -> "Tokenizer":
        """Open a folder that `tokenizer` or `train` wrote."""
        try:
            config = json.loads((folder / CONFIG_FILE).read_text(encoding="utf-8"))
            version = config["afrocorpus_format"]
            if version > FORMAT_VERSION:
                raise InputError(f"{folder} was written by a newer afrocorpus. Upgrade to use it.")
            return cls((folder / MODEL_FILE).read_bytes())
        except (OSError, ValueError, KeyError, RuntimeError) as error:
            raise InputError(
                f"{folder} holds no afrocorpus tokenizer.\n"
                "Give a folder that `afrocorpus tokenizer` or `afrocorpus train` wrote."
            ) from error

    def pieces(self) -> list[str]:
        return self._processor.id_to_piece(list(range(len(self))))

    def scores(self) -> list[float]:
        """Each piece's log probability, or for BPE minus its place in the order of merging."""
        return self._processor.get_score(list(range(len(self))))

    def encode(self, texts: Sequence[str], threads: int = 1) -> list[list[int]]:
        """The ids of each text. Text that spells a special token stays text."""
        encoded = self._processor.encode(list(texts), num_threads=threads)
        return [
            self._encode_with_space_marks(text) if SPACE_MARK in text else ids
            for text, ids in zip(texts, encoded, strict=True)
        ]

    def decode(self, ids: Sequence[int]) -> str:
        """The text of `ids`, without special tokens."""
        return self._processor.decode([token for token in ids if token >= FIRST_BYTE])

    def _encode_with_space_marks(self, text: str) -> list[int]:
        """SentencePiece would read its own mark for a space as a space, so spell it in bytes.

        A line feed stands in for it meanwhile, since that is never part of a longer piece.
        """
        line_feed = FIRST_BYTE + ord("\n")
        originals = (mark for mark in text if mark in ("\n", SPACE_MARK))
        ids = []
        for token in self._processor.encode(text.replace(SPACE_MARK, "\n")):
            if token == line_feed:
                ids += [FIRST_BYTE + byte for byte in next(originals).encode()]
            else:
                ids.append(token)
        return ids
