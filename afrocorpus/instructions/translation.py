"""Each pair as two instructions, one in each direction."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.corpus.ids import child_ids, name_hash
from afrocorpus.corpus.records import constant, flat, with_columns
from afrocorpus.errors import InputError
from afrocorpus.instructions.templates import Templates, templates_for
from afrocorpus.languages import UNDETERMINED, language_name, main_code

PromptMode = Literal["native", "english", "multiple"]

# Opposite one of these, the other side is the language that the data is for.
_PIVOT_RANK = {"fra": 1, "eng": 2}
# These say which side is which, so half of the instructions would have them backwards.
_PAIR_ONLY = ("src", "tgt", "src_index", "tgt_index")


@dataclass
class TranslationInstructions:
    """A function from pairs to instructions, which remembers the templates that it `used`."""

    library: list[Templates]
    mode: PromptMode
    seed: int
    used: dict[str, Templates] = field(default_factory=dict)

    def __call__(self, pairs: pa.Table) -> pa.Table:
        row = np.arange(len(pairs)).repeat(2)
        reverse = np.arange(len(row)) % 2
        source, target = row + len(pairs) * reverse, row + len(pairs) * (1 - reverse)
        texts = pa.concat_arrays([flat(pairs["src"]), flat(pairs["tgt"])])
        sides = pa.concat_arrays([flat(pairs["src_lang"]), flat(pairs["tgt_lang"])])
        sides = sides.fill_null(UNDETERMINED)
        rest = pairs.drop_columns([name for name in _PAIR_ONLY if name in pairs.column_names])
        rest = rest.take(row)
        random = np.random.default_rng([self.seed % 2**64, int(name_hash(str(pairs["id"][0])))])
        instruction, lang = self._prompts(sides.dictionary_encode(), source, target, random)
        return with_columns(
            rest,
            id=child_ids(rest["id"], pa.array(["forward", "reverse"]).take(reverse)),
            parent_id=rest["id"],
            instruction=instruction,
            inputs=texts.take(source),
            targets=texts.take(target),
            task=constant("translation", len(row)),
            lang=lang,
            src_lang=sides.take(source),
            tgt_lang=sides.take(target),
        )

    def _prompts(
        self,
        sides: pa.DictionaryArray,
        source: np.ndarray,
        target: np.ndarray,
        random: np.random.Generator,
    ) -> tuple[pa.Array, pa.Array]:
        """Each row's prompt and language. A template is filled once for each direction."""
        codes, side = sides.dictionary.to_pylist(), sides.indices.to_numpy().astype(np.int64)
        encoded = pc.dictionary_encode(side[source] * len(codes) + side[target])
        direction = encoded.indices.to_numpy()
        prompts, languages = [], []
        for number in encoded.dictionary.to_pylist():
            pair = codes[number // len(codes)], codes[number % len(codes)]
            filled = self._templates(*pair).translation_prompts(*pair)
            prompts.append(filled if self.mode == "multiple" else filled[:1])
            languages.append(_native_sides(*pair)[0])
        choices = pa.array(prompts, pa.list_(pa.string()))
        first = choices.offsets.to_numpy()[direction]
        chosen = first + random.integers(choices.value_lengths().to_numpy()[direction])
        return choices.values.take(chosen), pa.array(languages).take(direction)

    def _templates(self, source: str, target: str) -> Templates:
        if UNDETERMINED in (source, target):
            raise InputError(
                "A prompt must name both languages, and some pairs do not state theirs.\n"
                "Give the pairs src_lang and tgt_lang columns."
            )
        wanted = ["eng"] if self.mode == "english" else _native_sides(source, target)
        for code in wanted:
            if templates := templates_for(self.library, code):
                return self.used.setdefault(templates.lang, templates)
        missing = " or ".join(f"{language_name(code)} ({code})" for code in wanted)
        known = ", ".join(sorted({templates.lang for templates in self.library}))
        raise InputError(
            f"There are no templates in {missing}, only in {known}.\n"
            f"Use --prompts english, or write {wanted[0]}.toml and name its folder with "
            "--templates DIR."
        )


def _native_sides(source: str, target: str) -> list[str]:
    """The sides that a native prompt may be in, the source first."""
    ranks = {code: _PIVOT_RANK.get(main_code(code), 0) for code in (source, target)}
    return [code for code, rank in ranks.items() if rank == min(ranks.values())]
