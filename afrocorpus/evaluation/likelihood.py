"""How surprised a causal model is by the labels of a pack."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import cross_entropy
from transformers import PreTrainedModel

from afrocorpus.evaluation.cross_entropy import label_nats, total_nats
from afrocorpus.evaluation.hardware import Hardware
from afrocorpus.evaluation.models import TrainedModel, own_settings
from afrocorpus.evaluation.packing import PACKED_ATTENTION, Groups, Pack, pack
from afrocorpus.evaluation.windows import Windows, batch_count, cut_windows, parts
from afrocorpus.tokenization.examples import Examples, encode_examples
from afrocorpus.tokenization.texts import modelled_texts

TOKENS_AT_ONCE = 4096


def is_packing(network: PreTrainedModel) -> bool:
    return network.config._attn_implementation == PACKED_ATTENTION


def pack_for(network: PreTrainedModel, windows: Windows, hardware: Hardware) -> Pack:
    flash = hardware.has_flash_attention and is_packing(network) and _heads_suit_flash(network)
    return pack(windows, hardware.device, flash)


def _heads_suit_flash(network: PreTrainedModel) -> bool:
    """Its kernels take queries and values of one size: a multiple of 8, up to 256."""
    config = network.config.get_text_config()
    size = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
    sizes = {getattr(config, name, None) or size for name in ("qk_head_dim", "v_head_dim")}
    return len(sizes) == 1 and sizes.issubset(range(8, 257, 8))


def label_losses(network: PreTrainedModel, batch: Pack) -> Tensor:
    """Nats for each label."""
    if is_packing(network):
        return label_nats(*_before_the_head(network, batch))
    assert isinstance(batch.layout, Groups)
    # The model's own forward pass, on a padded matrix for each group of windows.
    groups = batch.layout.matrices(batch.tokens)
    logits = torch.cat([network(ids, use_cache=False).logits.flatten(0, 1) for ids in groups])
    labelled = logits.index_select(0, batch.layout.unpad[batch.labelled])
    return cross_entropy(labelled.float(), batch.labels, reduction="none")


def total_loss(network: PreTrainedModel, batch: Pack) -> Tensor:
    if is_packing(network) and torch.is_grad_enabled():
        return total_nats(*_before_the_head(network, batch))
    return label_losses(network, batch).sum()


def _before_the_head(network: PreTrainedModel, batch: Pack) -> tuple[Tensor, Tensor, Tensor]:
    """The hidden states where there is a label, the output layer's weight, and the labels."""
    by_language = {"languages": batch.languages} if languages_of(network) else {}
    hidden = network.base_model(
        input_ids=batch.tokens[None],
        position_ids=batch.positions[None],
        layout=batch.layout,
        use_cache=False,
        **by_language,
    ).last_hidden_state[0]
    if len(batch.labelled) < len(hidden):
        hidden = hidden.index_select(0, batch.labelled)
    return hidden, network.get_output_embeddings().weight, batch.labels


def languages_of(network: PreTrainedModel) -> list[str]:
    """The languages that have weights of their own in the model."""
    return own_settings(network.config).get("languages", [])


def start_packing(network: PreTrainedModel, context: int) -> None:
    """Switch to packed attention and our output layer, if they give this model's own results.

    A trial decides, since architectures are many: recurrent layers, say, would carry one document
    into the next, and some models rescale their logits.
    """
    if own_settings(network.config).get("native"):
        network.set_attn_implementation(PACKED_ATTENTION)
        return
    spans = (getattr(network.config, n, None) for n in ("sliding_window", "attention_chunk_size"))
    if not network.is_backend_compatible() or any(span and span < context for span in spans):
        return
    lengths, ones = np.array([9, 7], np.int32), np.ones(2, np.int32)
    examples = Examples(np.arange(16, dtype=np.int32) + 10, lengths, ones, -ones)
    batch = pack(cut_windows(examples, context), network.device)
    usual, training = network.config._attn_implementation, network.training
    with torch.no_grad():
        expected = label_losses(network.eval(), batch)
        network.set_attn_implementation(PACKED_ATTENTION)
        try:
            agrees = torch.allclose(label_losses(network, batch), expected, rtol=1e-4, atol=1e-4)
        except (NotImplementedError, TypeError, AttributeError, RuntimeError):
            agrees = False
    network.train(training)
    if not agrees:
        network.set_attn_implementation(usual)


@contextmanager
def _packing(model: TrainedModel) -> Iterator[None]:
    usual = model.network.config._attn_implementation
    start_packing(model.network, model.context)
    try:
        yield
    finally:
        model.network.set_attn_implementation(usual)


@torch.no_grad()
def record_nats(model: TrainedModel, records: pa.Table) -> NDArray[np.float64]:
    """Total nats for each row of `modelled_texts(records)`."""
    network, hardware = model.network, model.hardware
    shown = records if model.follows_instructions else modelled_texts(records)
    examples = encode_examples(model.codec, shown, languages_of(network), hardware.threads)
    windows, totals = cut_windows(examples, model.context), np.zeros(len(examples.lengths))
    with _packing(model), hardware.autocast():
        for part in parts(windows, batch_count(windows, max(TOKENS_AT_ONCE, model.context))):
            batch = pack_for(network, part, hardware)
            np.add.at(totals, batch.example, label_losses(network, batch).cpu().numpy())
    return totals
