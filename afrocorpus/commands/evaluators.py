"""What `evaluate` does with translators, masked models and classifiers."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from afrocorpus.commands.declaration import Job
from afrocorpus.commands.modelling import columns_of
from afrocorpus.corpus.records import Kind, kind_of
from afrocorpus.errors import InputError
from afrocorpus.evaluation.data_sets import DataSet, held_out_split
from afrocorpus.evaluation.scoreboard import Scoreboard

# It leaves the records that are to be scored, and counts them in the summary.
Narrow = Callable[[DataSet], DataSet]


def exact_hardware(job: Job) -> Any:
    """Half precision moves a figure by up to a few in a hundred, differently on each device."""
    from afrocorpus.evaluation.hardware import detect_hardware

    return detect_hardware(job.workers, "float32")


def new_board(names: list[str], data_sets: list[DataSet], compares: bool = False) -> Scoreboard:
    board = Scoreboard(compares or len(names) > 1)
    for name in names:
        board.add_overlap(name, data_sets)
    return board


def of_translators(
    job: Job, names: list[str], data_sets: list[DataSet], narrowed: Narrow, search: dict[str, int]
) -> Scoreboard:
    from afrocorpus.evaluation.translating import Translator
    from afrocorpus.evaluation.translation_scores import add_scores, tests_for

    for data in data_sets:
        if kind_of(data.columns) is not Kind.PAIR:
            raise InputError(f"A translator is scored on pairs, and {data.name} has none.")
    data_sets = list(map(narrowed, data_sets))
    board, tests = new_board(names, data_sets), {}
    for name in names:
        model = Translator.load(name, exact_hardware(job), board.changed)
        for data in data_sets:
            if data.name not in tests:
                tests[data.name] = tests_for(model, data, data.name)
            add_scores(board, model, tests[data.name], data.name, job.seed, **search)
        del model
    return board


def of_masked_models(
    job: Job, names: list[str], data_sets: list[DataSet], narrowed: Narrow
) -> Scoreboard:
    from afrocorpus.evaluation.encoders import MaskedModel
    from afrocorpus.evaluation.pseudo_perplexity import add_scores

    data_sets = list(map(narrowed, data_sets))
    board, sizes = new_board(names, data_sets), set()
    for name in names:
        model = MaskedModel.load(name, exact_hardware(job))
        add_scores(board, name, model, chain(*data_sets))
        sizes.add(len(model.frame.tokenizer))
        del model
    if len(sizes) > 1:
        counts = " and ".join(f"{size:,}" for size in sorted(sizes))
        board.note(f"The models have {counts} pieces, so their figures do not compare exactly.")
    return board


def of_classifiers(
    job: Job, names: list[str], data_sets: list[DataSet], narrowed: Narrow
) -> Scoreboard:
    """The first model's classes decide which records are scored."""
    from afrocorpus.evaluation.classifiers import add_scores, baseline_of, load_classifier

    changed = Counter[str]()
    model = load_classifier(names[0], job.workers, changed)
    first = model.classes
    for data in data_sets:
        scored = replace(data, split=data.split or held_out_split(data.splits))
        first.require_columns(columns_of(scored) or data.columns, data.name)
    data_sets = [narrowed(data.then(partial(first.usable, scoring=True))) for data in data_sets]
    places: dict[str, str | Path] = {name: name for name in names}
    if baseline := baseline_of(names[0]):
        places["linear baseline"] = baseline
    board = new_board(names, data_sets, compares=len(places) > 1)
    for name, place in places.items():
        model = model if name == names[0] else load_classifier(place, job.workers, Counter())
        # A model with fewer classes than the first may not skip the records of the others.
        classes = first if model.classes == first else replace(model.classes, top=0)
        for data in data_sets:
            add_scores(board, name, model, data, data.name, job.seed, classes)
    board.changed += changed
    return board
