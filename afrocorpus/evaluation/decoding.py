"""Continuing texts, or answering them, with a causal model."""

from collections.abc import Sequence

import torch
from torch.nn.utils.rnn import pad_sequence

from afrocorpus.evaluation.models import TrainedModel
from afrocorpus.progress import bar
from afrocorpus.tokenization.examples import encode_prompts
from afrocorpus.tokenization.tokenizer import PAD

PROMPTS_AT_ONCE = 32


def seed_sampling(seed: int) -> None:
    torch.manual_seed(seed)


def generate(
    model: TrainedModel, texts: Sequence[str], max_tokens: int, temperature: float
) -> list[str | None]:
    """What follows each text, or None for an instruction that the model's context cannot hold.

    A text to continue may be of any length: the model reads its end.
    """
    chat = model.follows_instructions
    prompts = encode_prompts(model.tokenizer, texts, chat=chat)
    if not chat:
        room = max(model.context - max_tokens, model.context // 2)
        prompts = [prompt[-room:] for prompt in prompts]
    fitting = [row for row, prompt in enumerate(prompts) if len(prompt) <= model.context]
    fitting.sort(key=lambda row: len(prompts[row]))
    results: list[str | None] = [None] * len(texts)
    with bar("Predicting", total=len(fitting)) as shown:
        for start in range(0, len(fitting), PROMPTS_AT_ONCE):
            rows = fitting[start : start + PROMPTS_AT_ONCE]
            generated = _extend(model, [prompts[row] for row in rows], max_tokens, temperature)
            for row, new in zip(rows, generated, strict=True):
                # Decoding drops the space before a text's first word, but a continuation needs it.
                before = model.tokenizer.encode(["."])[0] if texts[row] and not chat else []
                results[row] = model.tokenizer.decode(before + new)[bool(before) :]
            shown.update(len(rows))
    return results


def _extend(
    model: TrainedModel, prompts: list[list[int]], max_tokens: int, temperature: float
) -> list[list[int]]:
    rows = [torch.tensor(prompt) for prompt in prompts]
    tokens = pad_sequence(rows, True, PAD, padding_side="left").to(model.hardware.device)
    sampling = {"do_sample": True, "temperature": temperature} if temperature else {}
    generated = model.network.generate(
        input_ids=tokens, attention_mask=tokens != PAD, max_new_tokens=max_tokens, **sampling
    )
    return generated[:, tokens.shape[1] :].tolist()
