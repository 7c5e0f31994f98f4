"""A multilingual sentence encoder, such as LaBSE. Importing this needs torch."""

import json
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer
from transformers.utils import cached_file, logging

from afrocorpus.alignment.lattice import Singles
from afrocorpus.errors import InputError
from afrocorpus.progress import bar
from afrocorpus.text.buffers import Texts

_MOST_TOKENS = 256
_TOKENS_A_BATCH = 2048


class Encoder:
    def __init__(self, name: str) -> None:
        logging.disable_progress_bar()
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(name)
            self.network = AutoModel.from_pretrained(name).eval()
        except (OSError, ValueError) as error:
            raise InputError(
                f"The encoder {name} could not be loaded: {str(error).splitlines()[0]}\n"
                "Give a model's folder, or a name such as sentence-transformers/LaBSE."
            ) from None
        if torch.cuda.is_available():
            self.network.cuda()
        pooling = cached_file(
            name, "1_Pooling/config.json", _raise_exceptions_for_missing_entries=False
        )
        stated = json.loads(Path(pooling).read_text(encoding="utf-8")) if pooling else {}
        self.pools_first_token = stated.get("pooling_mode_cls_token", False)

    def __call__(self, sentences: Texts) -> Singles:
        """A unit vector for each sentence. Those of like length are batched, to spare padding."""
        longest = min(getattr(self.network.config, "max_position_embeddings", 512), _MOST_TOKENS)
        ids = self.tokenizer(sentences.to_pylist(), truncation=True, max_length=longest).input_ids
        order = np.argsort([-len(tokens) for tokens in ids], kind="stable")
        vectors = np.empty((len(ids), self.network.config.hidden_size), np.float32)
        with bar("encoding", len(ids), "sentences") as progress, torch.inference_mode():
            while len(order):
                rows, order = np.split(order, [_TOKENS_A_BATCH // max(len(ids[order[0]]), 8)])
                vectors[rows] = self._embed([ids[row] for row in rows])
                progress.update(len(rows))
        return vectors

    def _embed(self, ids: list[list[int]]) -> Singles:
        batch = self.tokenizer.pad({"input_ids": ids}, return_tensors="pt").to(self.network.device)
        output = self.network(**batch)
        if not self.pools_first_token:
            pooled = (output.last_hidden_state * batch["attention_mask"][..., None]).sum(dim=1)
        elif (pooled := output.get("pooler_output")) is None:
            pooled = output.last_hidden_state[:, 0]
        return torch.nn.functional.normalize(pooled.float()).cpu().numpy()
