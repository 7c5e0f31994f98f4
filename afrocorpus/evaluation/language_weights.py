"""Layers of which each language, or each family, has its own copy."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from afrocorpus.errors import InputError
from afrocorpus.languages import UNDETERMINED, main_code, registry


@dataclass(frozen=True)
class Routes:
    """`order` sorts rows by the copy that takes them, `sizes` counts them, and `back` unsorts."""

    order: Tensor
    sizes: list[int]
    back: Tensor

    @classmethod
    def of(cls, copies: Tensor, count: int) -> "Routes":
        order = copies.argsort(stable=True)
        return cls(order, copies.bincount(minlength=count).tolist(), order.argsort())


class PerLanguage(nn.ModuleList):
    """Copies of a layer, which start alike. Set `routes` before each call.

    Each keeps matrices of its own, so the optimiser treats them as it treats a shared layer's.
    """

    routes: Routes

    def __init__(self, layer: nn.Module, count: int) -> None:
        super().__init__(deepcopy(layer) for _ in range(count))

    # The sizes differ in each batch, and each new set would be compiled again.
    @torch.compiler.disable
    def forward(self, states: Tensor) -> Tensor:
        rows = states.flatten(0, -2).index_select(0, self.routes.order).split(self.routes.sizes)
        # A copy with no rows runs too, since FSDP needs a gradient for every weight.
        results = torch.cat([copy(own) for copy, own in zip(self, rows, strict=True)])
        return results.index_select(0, self.routes.back).unflatten(0, states.shape[:-1])


def spare_weights(network: nn.Module) -> int:
    """Those of all copies but one, which a token does not pass through."""
    layers = (layer for layer in network.modules() if isinstance(layer, PerLanguage))
    spare = (copy for layer in layers for copy in list(layer)[1:])
    return sum(weight.numel() for copy in spare for weight in copy.parameters())


def copy_numbers(codes: Iterable[str], by_family: bool) -> dict[str, int]:
    """For each code, the copy that serves it. `swh` gets that of `swa`, and the reverse."""
    numbers: dict[str, int] = {}
    owners: dict[str, int] = {}
    for code in sorted(codes):
        if code == UNDETERMINED:
            raise InputError(
                "Weights for each language need each record's language, and some state none.\n"
                "Give it with --lang, or find it with langid."
            )
        language, mark, script = main_code(code), *code.partition("_")[1:]
        owner = (by_family and _family(language)) or language + mark + script
        for name in filter(None, (language, registry.main_member(language))):
            numbers[name + mark + script] = owners.setdefault(owner, len(owners))
    return numbers


def _family(code: str) -> str:
    """Empty for a language that the catalogue puts only in a branch as broad as Bantu."""
    families = {language.family for language in registry.catalogue().values()}
    language = registry.by_code(code)
    family = language.family if language else ""
    return "" if any(other.startswith(f"{family}/") for other in families) else family


def language_numbers(codes: Iterable[str], listed: Sequence[str]) -> list[int]:
    """Each code's place among the languages that a model has weights for."""
    codes = list(codes)
    if unlisted := sorted(set(codes) - set(listed)):
        raise no_weights(listed, unlisted[0])
    return [listed.index(code) for code in codes]


def no_weights(listed: Sequence[str], code: str | None = None) -> InputError:
    which = {None: "is in another language or states none", UNDETERMINED: "states no language"}
    return InputError(
        f"The model has weights only for {', '.join(listed)}, and some of the text "
        f"{which.get(code, f'is in {code}')}.\n"
        "Choose those languages with mix --keep, or give --lang for text that states none."
    )
