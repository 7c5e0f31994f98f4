"""The UCT study's GPT-2, with attention by language or with Soft-Decoupled Encodings."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForCausalLM, GPT2Config, GPT2LMHeadModel

from afrocorpus.errors import InputError
from afrocorpus.evaluation.language_weights import PerLanguage, Routes, copy_numbers, no_weights
from afrocorpus.evaluation.soft_decoupled import SoftDecoupledEncoding

_Arguments = tuple[tuple[Any, ...], dict[str, Any]]


class MultilingualGPT2Config(GPT2Config):
    # Stock transformers refuses a type that it does not know, where it would misread a `gpt2`.
    model_type = "afrocorpus_multilingual_gpt2"


def multilingual_config(
    plain: Any,
    pieces: Sequence[str],
    languages: Iterable[str],
    *,
    specific_layers: int,
    specific_to: str,
    sde_ngrams: int,
    sde_transform: bool,
    sde_latent: int,
) -> MultilingualGPT2Config:
    by_language = specific_layers or sde_transform
    copies = copy_numbers(languages, specific_to == "family") if by_language else {}
    shape = {key: value for key, value in plain.to_dict().items() if key != "model_type"}
    config = MultilingualGPT2Config(**shape)
    # With n-grams the usual table is only the output layer, and a second would never be used.
    config.tie_word_embeddings |= sde_ngrams > 0
    config.afrocorpus = plain.afrocorpus | {
        "languages": list(copies),
        "copies": list(copies.values()),
        "specific_layers": specific_layers,
        "sde_ngrams": sde_ngrams,
        "sde_transform": sde_transform,
        "sde_latent": sde_latent,
        "pieces": list(pieces) if sde_ngrams else [],
    }
    return config


class MultilingualGPT2(GPT2LMHeadModel):
    """It takes `languages`: for each token or row, a place in `config.afrocorpus["languages"]`.

    It draws GPT-2's own weights first, so with one seed it starts as the plain model does.
    """

    config_class = MultilingualGPT2Config

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        settings = config.afrocorpus
        self._languages, self._copies = settings["languages"], settings["copies"]
        self._count = len(set(self._copies))
        self._has_specific_layers = settings["specific_layers"] > 0
        block: Any
        for block in self.transformer.h[: settings["specific_layers"]]:
            block.attn.c_attn = PerLanguage(block.attn.c_attn, self._count)
            block.attn.c_proj = PerLanguage(block.attn.c_proj, self._count)
        if self._has_specific_layers:
            for block in self.transformer.h:
                block.attn.register_forward_pre_hook(_route_attention, with_kwargs=True)
        transforms = self._count * settings["sde_transform"]
        parts = settings["sde_ngrams"], transforms, settings["sde_latent"]
        self.encoding = None
        if any(parts):
            self.encoding = SoftDecoupledEncoding(config.n_embd, settings["pieces"], *parts)
        self.transformer.register_forward_pre_hook(self._read_languages, with_kwargs=True)

    def prepare_inputs_for_generation(
        self, input_ids: Any, languages: Tensor | None = None, **kwargs: Any
    ) -> Any:
        """`generate` accepts the arguments named here, and by the name `kwargs` the usual ones."""
        return super().prepare_inputs_for_generation(input_ids, languages=languages, **kwargs)

    def _read_languages(self, body: Any, given: tuple[Any, ...], named: Any) -> _Arguments:
        (tokens,) = given or (named.pop("input_ids"),)
        copies = self._copy_of_each(tokens, named.pop("languages", None))
        if self._has_specific_layers:
            named["routes"] = Routes.of(copies.flatten(), self._count)
        if self.encoding is None:
            return (tokens,), named
        return (), named | {"inputs_embeds": self.encoding(tokens, copies, body.wte)}

    def _copy_of_each(self, tokens: Tensor, languages: Tensor | None) -> Tensor:
        if not self._languages:
            return torch.zeros_like(tokens)
        if languages is None:
            raise InputError(
                "The model has weights for each language, which zero-shot tasks cannot choose "
                "among.\nScore it with --task bits."
            )
        if (languages < 0).any():
            raise no_weights(self._languages)
        return tokens.new_tensor(self._copies)[languages].expand_as(tokens)


def _route_attention(attention: nn.Module, given: tuple[Any, ...], named: Any) -> _Arguments:
    """The routes travel as an argument, so a layer that is recomputed gets its own again."""
    routes = named.pop("routes")
    for projection in attention.children():
        if isinstance(projection, PerLanguage):
            projection.routes = routes
    return given, named


AutoConfig.register(MultilingualGPT2Config.model_type, MultilingualGPT2Config)
AutoModelForCausalLM.register(MultilingualGPT2Config, MultilingualGPT2)
