"""The tasks of `train`: how each starts, learns and is saved."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from transformers import PreTrainedModel

from afrocorpus.evaluation.hardware import Hardware
from afrocorpus.tokenization.examples import Examples
from afrocorpus.training import causal, classifier, masked, translation
from afrocorpus.training.plan import Survey
from afrocorpus.training.presets import Preset
from afrocorpus.training.request import Corpus, Request, Start
from afrocorpus.training.saving import save_with_tokenizer
from afrocorpus.training.task import Task


@dataclass(frozen=True)
class TaskKind:
    """`save` takes the start folder and the output, and gives the number of pieces."""

    start: Callable[[Corpus, Corpus, Survey, Request, Path], Start]
    task: Callable[[PreTrainedModel, Examples, Examples, Hardware, Preset, int, int], Task]
    save: Callable[[PreTrainedModel, Path, Path], int]


TASKS = {
    "lm": TaskKind(causal.start, causal.CausalTask, causal.save),
    "mlm": TaskKind(masked.start, masked.MaskedTask, save_with_tokenizer),
    "translate": TaskKind(translation.start, translation.TranslationTask, translation.save),
    "classify": TaskKind(classifier.start, classifier.ClassifierTask, classifier.save),
}
