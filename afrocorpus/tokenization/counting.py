"""Counting the tokens of any tokenizer: ours, a folder of another's, or one on the Hub."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from afrocorpus.errors import InputError
from afrocorpus.text.buffers import Texts
from afrocorpus.tokenization.tokenizer import MODEL_FILE, Tokenizer

Count = Callable[[Texts], NDArray[np.int64]]
_DEFINITION = "tokenizer.json"


def own_counter(tokenizer: Tokenizer, threads: int = 1) -> Count:
    return lambda texts: _lengths(tokenizer.encode(_strings(texts), threads))


def token_counter(name: str, threads: int = 1) -> Count:
    """The tokens of each text, without special tokens."""
    folder = Path(name).expanduser()
    if (folder / MODEL_FILE).is_file() and (folder / "manifest.json").is_file():
        return own_counter(Tokenizer.load(folder), threads)
    try:
        import tokenizers
    except ImportError:
        raise InputError(f"To read the tokenizer {name}, run: pip install tokenizers") from None
    path = folder if folder.is_file() else folder / _DEFINITION
    path = path if folder.exists() else _downloaded(name)
    try:
        other = tokenizers.Tokenizer.from_file(str(path))
    except Exception as error:  # The library raises nothing narrower.
        raise InputError(f"{name} has no usable {_DEFINITION} ({error}).") from None
    other.no_truncation()
    other.no_padding()
    return lambda texts: _lengths(
        other.encode_batch_fast(_strings(texts), add_special_tokens=False)
    )


def _downloaded(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, _DEFINITION))
    except Exception as error:  # Each HTTP client that the Hub has used raises its own.
        raise InputError(
            f"{name} is no folder here, and its {_DEFINITION} did not come from the Hugging Face "
            f"Hub ({type(error).__name__}). Check the name and the connection."
        ) from None


def _strings(texts: Texts) -> list[str]:
    return texts.fill_null("").to_pylist()


def _lengths(encoded: list) -> NDArray[np.int64]:
    return np.fromiter(map(len, encoded), np.int64, len(encoded))
