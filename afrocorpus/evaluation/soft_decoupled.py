"""Soft-Decoupled Encodings (Wang et al., 2019) of a tokenizer's pieces."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from afrocorpus.evaluation.language_weights import PerLanguage, Routes
from afrocorpus.tokenization.tokenizer import FIRST_PIECE

_NO_NGRAM = 0


class SoftDecoupledEncoding(nn.Module):
    """Spelling, then the language's transform, then meaning that all languages share.

    A part whose size is 0 is left out. Without n-grams, a piece starts from the usual table.
    """

    def __init__(
        self, width: int, pieces: Sequence[str], longest_ngram: int, transforms: int, latent: int
    ) -> None:
        super().__init__()
        self.ngrams = self.transform = self.meanings = None
        if longest_ngram:
            # No buffer: transformers would blank one that the weights' file does not hold.
            self._bags = ngram_bags(pieces, longest_ngram)
            self.ngrams = nn.Parameter(0.02 * torch.randn(int(self._bags.max()) + 1, width))
        if transforms:
            identity = nn.Linear(width, width, bias=False)
            identity.weight = nn.Parameter(torch.eye(width))
            self.transform = PerLanguage(identity, transforms)
        if latent:
            self.meanings = nn.Parameter(0.2 * torch.rand(latent, width) - 0.1)

    def forward(self, tokens: Tensor, copies: Tensor, table: nn.Embedding) -> Tensor:
        # A piece recurs often in a batch, and its encoding depends only on the language.
        pieces = table.num_embeddings
        keys = tokens if self.transform is None else copies * pieces + tokens
        distinct, places = keys.unique(return_inverse=True)
        if self.ngrams is None:
            encoded = table(distinct % pieces)
        else:
            bags = torch.as_tensor(self._bags, device=tokens.device)[distinct % pieces]
            encoded = embedding_bag(bags, self.ngrams, mode="sum", padding_idx=_NO_NGRAM).tanh()
        if self.transform is not None:
            self.transform.routes = Routes.of(distinct // pieces, len(self.transform))
            encoded = self.transform(encoded).tanh()
        if self.meanings is not None:
            encoded = encoded + (encoded @ self.meanings.T).softmax(-1) @ self.meanings
        return encoded.float().index_select(0, places.flatten()).unflatten(0, tokens.shape)


def ngram_bags(pieces: Sequence[str], longest: int) -> NDArray[np.int64]:
    """A padded row for each piece: the numbers of its character n-grams, repeats included."""
    numbers: dict[str | int, int] = {}
    bags = []
    for token, piece in enumerate(pieces):
        spans = [(at, at + n) for n in range(1, longest + 1) for at in range(len(piece) - n + 1)]
        # `</s>` and `<0x41>` are names, not spellings.
        ngrams = [token] if token < FIRST_PIECE else [piece[start:end] for start, end in spans]
        bags.append([numbers.setdefault(ngram, len(numbers) + 1) for ngram in ngrams])
    widest = max(map(len, bags))
    return np.array([bag + [_NO_NGRAM] * (widest - len(bag)) for bag in bags], np.int64)
