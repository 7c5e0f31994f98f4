"""How surprised a causal model is by the labels of a pack."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.utils.checkpoint import checkpoint
from transformers import PreTrainedModel

from afrocorpus.evaluation.hardware import Hardware
from afrocorpus.evaluation.packing import Pack, pack
from afrocorpus.evaluation.windows import Windows, deal

LOGITS_AT_ONCE = 1 << 25


def label_losses(model: PreTrainedModel, batch: Pack, at_once: int = LOGITS_AT_ONCE) -> Tensor:
    """Nats for each label. Logits exist only where there is a label, and a chunk at a time."""

    def losses(hidden: Tensor, labels: Tensor) -> Tensor:
        return cross_entropy(model.lm_head(hidden).float(), labels, reduction="none")

    hidden = model.base_model(
        input_ids=batch.tokens[None],
        position_ids=batch.positions[None],
        layout=batch.layout,
        use_cache=False,
    ).last_hidden_state[0]
    rows = max(1, at_once // model.config.vocab_size)
    *earlier, last = zip(
        hidden.index_select(0, batch.labelled).split(rows), batch.labels.split(rows), strict=True
    )
    # The backward pass recomputes the logits of each chunk but the last, which it needs first.
    recomputed = [checkpoint(losses, *chunk, use_reentrant=False) for chunk in earlier]
    return torch.cat([*recomputed, losses(*last)])


@torch.no_grad()
def example_losses(
    model: PreTrainedModel, windows: Windows, examples: int, hardware: Hardware
) -> NDArray[np.float64]:
    """Total nats for each of the examples that the windows were cut from."""
    totals = np.zeros(examples)
    batch_tokens = max(4096, model.config.max_position_embeddings)
    for chosen in deal(windows, np.arange(len(windows)), batch_tokens):
        batch = pack(windows.take(chosen), hardware.device)
        with hardware.autocast():
            np.add.at(totals, batch.example, label_losses(model, batch).cpu().numpy())
    return totals
