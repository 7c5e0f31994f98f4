"""What `predict` does with each kind of model, for typed texts and for records."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from afrocorpus.commands.declaration import Job
from afrocorpus.corpus.batch import Batch
from afrocorpus.corpus.records import Kind, groups, kind_of, with_columns
from afrocorpus.errors import InputError
from afrocorpus.evaluation.machine_translation import translated_pairs
from afrocorpus.languages import UNDETERMINED
from afrocorpus.tokenization.texts import are_instructions, modelled_texts, prompts

USUAL_MAX_TOKENS = 200


@dataclass(frozen=True)
class Options:
    src_lang: str | None
    tgt_lang: str | None
    beams: int
    max_tokens: int | None
    temperature: float


class Predictor(ABC):
    takes = "documents"
    also_takes: tuple[Kind, ...] = ()

    def __init__(self, job: Job, name: str, options: Options) -> None:
        self.job, self.options = job, options
        self.model = self.load(name)

    @abstractmethod
    def load(self, name: str) -> Any: ...

    @abstractmethod
    def answers(self, texts: list[str]) -> list[str]: ...

    @abstractmethod
    def predicted(self, batch: Batch) -> Batch: ...

    def _hardware(self) -> Any:
        from afrocorpus.evaluation.hardware import detect_hardware

        return detect_hardware(self.job.workers)


class Continuing(Predictor):
    takes, also_takes = "documents or instructions", (Kind.INSTRUCTION,)

    def load(self, name: str) -> Any:
        from afrocorpus.evaluation.decoding import generate, seed_sampling
        from afrocorpus.evaluation.models import load_model

        model, most = load_model(name, self._hardware()), self.options.max_tokens
        seed_sampling(self.job.seed)
        self._generate = partial(
            generate,
            model,
            max_tokens=most or USUAL_MAX_TOKENS,
            temperature=self.options.temperature,
        )
        return model

    def answers(self, texts: list[str]) -> list[str]:
        results = self._generate(texts, [self.job.lang or UNDETERMINED] * len(texts))
        if None in results:
            raise InputError(f"An instruction is over the model's {self.model.context} tokens.")
        starts = [""] * len(texts) if self.model.follows_instructions else texts
        return [f"{start}{result}" for start, result in zip(starts, results, strict=True)]

    def predicted(self, batch: Batch) -> Batch:
        records = batch.records
        texts = prompts(records) if are_instructions(records) else records["text"]
        languages = modelled_texts(records)["lang"].to_pylist()
        predictions = pa.array(self._generate(texts.to_pylist(), languages), pa.string())
        batch = batch.with_records(with_columns(records, prediction=predictions))
        return batch.reject(predictions.is_null(), "longer_than_context")


class Translating(Predictor):
    takes, also_takes = "documents or pairs", (Kind.PAIR,)

    def load(self, name: str) -> Any:
        from afrocorpus.evaluation.translating import Translator

        return Translator.load(name, self._hardware(), self.job.summary.changed)

    def answers(self, texts: list[str]) -> list[str]:
        return self._translate(texts, self._direction(self.job.lang, self.options.tgt_lang))

    def predicted(self, batch: Batch) -> Batch:
        """Documents become pairs. Pairs gain a translation of the side that is not `--tgt-lang`."""
        records, wanted = batch.records, self.options.tgt_lang
        is_pairs = kind_of(records.column_names) is Kind.PAIR
        sides = [records[name] for name in (("src_lang", "tgt_lang") if is_pairs else ("lang",))]
        found = np.full((4, len(records)), "", object)
        for key, some in groups(pc.binary_join_element_wise(*sides, " ")) if len(records) else ():
            rows = np.arange(len(records)) if some is None else some
            source, target = key.split() if is_pairs else (key, None)
            column = "src" if is_pairs else "text"
            if target and self._is_backwards(source, target):
                source, target, column = target, source, "tgt"
            if reason := self._obstacle(source, wanted or target):
                found[3, rows] = reason
                continue
            direction = self._direction(source, wanted or target)
            found[0, rows] = self._translate(records[column].take(rows).to_pylist(), direction)
            found[1, rows], found[2, rows] = direction
        written, sources, targets, reasons = (pa.array(values, pa.string()) for values in found)
        if is_pairs:
            batch = batch.with_records(with_columns(records, prediction=written))
            return batch.reject(pc.not_equal(reasons, ""), reasons)
        reasons = pc.if_else(pc.equal(reasons, ""), "empty_translation", reasons)
        empty = pc.equal(written, "")
        kept = (values.filter(pc.invert(empty)) for values in (written, sources, targets))
        batch = batch.reject(empty, reasons)
        return batch.with_records(translated_pairs(batch.records, *kept))

    def _is_backwards(self, source: str, target: str) -> bool:
        tag, options = self.model.tag, self.options
        asked = ((options.tgt_lang, source), (options.src_lang, target))
        return tag(source) != tag(target) and any(a and tag(a) == tag(b) for a, b in asked)

    def _obstacle(self, stated: str, target: str | None) -> str | None:
        """Why records in these languages cannot be translated. A wrong option is an error."""
        tag, options = self.model.tag, self.options
        source = None if options.src_lang or stated == UNDETERMINED else stated
        if (source and not tag(source)) or (target and not options.tgt_lang and not tag(target)):
            return "unknown_language"
        if (
            source
            and target
            and tag(source) == tag(target)
            and not self.model.learnt(source, target)
        ):
            return "in_target_language"
        return None

    def _direction(self, stated: str | None, target: str | None) -> tuple[str, str]:
        source = self.options.src_lang or (None if stated == UNDETERMINED else stated)
        source, target = self.model.completed(source, target)
        note = f"The model was not trained on {source}-{target}, so expect little of it."
        if not self.model.learnt(source, target) and note not in self.job.summary.notes:
            self.job.summary.notes.append(note)
        return source, target

    def _translate(self, texts: list[str], direction: tuple[str, str]) -> list[str]:
        search = self.options.beams, self.options.max_tokens
        return self.model.translate(texts, direction, self.job.languages, *search)


class Filling(Predictor):
    def load(self, name: str) -> Any:
        from afrocorpus.evaluation.encoders import MaskedModel

        return MaskedModel.load(name, self._hardware())

    def answers(self, texts: list[str]) -> list[str]:
        lines = []
        for masks in map(self.model.guesses, texts):
            if masks is None:
                raise InputError(f"A text is over the model's {self.model.frame.context} tokens.")
            if not masks:
                raise InputError("Put <mask> in the text, where the model is to guess a word.")
            guesses = (", ".join(f"{piece} {p:.3f}" for piece, p in mask) for mask in masks)
            lines.append("\n".join(guesses))
        return lines

    def predicted(self, batch: Batch) -> Batch:
        """The likeliest piece for each mask, and the top five of each."""
        found = [self.model.guesses(text) for text in batch.records["text"].to_pylist()]
        best = [" ".join(mask[0][0] for mask in masks or ()) for masks in found]
        rows = [
            [
                {"mask": number, "piece": piece, "probability": round(chance, 4)}
                for number, mask in enumerate(masks or (), 1)
                for piece, chance in mask
            ]
            for masks in found
        ]
        guess = pa.struct({"mask": pa.int64(), "piece": pa.string(), "probability": pa.float64()})
        columns = {
            "prediction": pa.array(best, pa.string()),
            "guesses": pa.array(rows, pa.list_(guess)),
        }
        reasons = ["longer_than_context" if masks is None else "no_mask" for masks in found]
        batch = batch.with_records(with_columns(batch.records, **columns))
        return batch.reject([not masks for masks in found], reasons)


class Classifying(Predictor):
    def load(self, name: str) -> Any:
        from afrocorpus.evaluation.classifiers import load_classifier, predictions

        model = load_classifier(name, self.job.workers, self.job.summary.changed)
        self._predict = partial(predictions, model)
        return model

    def answers(self, texts: list[str]) -> list[str]:
        by_column = (labels for labels, _ in self._predict(texts).values())
        return ["\t".join(labels) for labels in zip(*by_column, strict=True)]

    def predicted(self, batch: Batch) -> Batch:
        found, columns = self._predict(batch.records["text"].to_pylist()), {}
        for column, (labels, chances) in found.items():
            name = f"prediction_{column}" if len(found) > 1 else "prediction"
            columns[name] = pa.array(labels, pa.string())
            columns[f"{name}_score"] = chances.astype(np.float64).round(4)
        return batch.with_records(with_columns(batch.records, **columns))


BY_PURPOSE: dict[str, type[Predictor]] = {
    "lm": Continuing,
    "translate": Translating,
    "mlm": Filling,
    "classify": Classifying,
}
