"""What `evaluate` does with translators, masked models and classifiers."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any

from afrocorpus.commands.declaration import Job
from afrocorpus.corpus.records import Kind, kind_of
from afrocorpus.errors import InputError
from afrocorpus.evaluation.data_sets import DataSet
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
        board.note(f"The models have {counts} pieces, and fewer to choose from flatters a model.")
    return board


def of_classifiers(
    job: Job, names: list[str], data_sets: list[DataSet], narrowed: Narrow
) -> Scoreboard:
    """The first model's classes decide which records are scored."""
    from afrocorpus.classification.classes import label_columns
    from afrocorpus.evaluation.classifiers import add_scores, baseline_of, load_classifier

    model = load_classifier(names[0], job.workers)
    columns = list(model.classes.names)
    for data in data_sets:
        has_own = columns[0].casefold() in map(str.casefold, data.columns)
        label_columns(data.columns, columns if len(columns) > 1 or has_own else ())
    usable = partial(model.classes.usable, scoring=True)
    data_sets = [narrowed(data.then(usable)) for data in data_sets]
    baseline = baseline_of(names[0])
    board = new_board(names, data_sets, compares=baseline is not None)
    for name, place in (
        {n: n for n in names} | ({"linear baseline": baseline} if baseline else {})
    ).items():
        model = model if place == names[0] else load_classifier(place, job.workers)
        for data in data_sets:
            add_scores(board, name, model, data, data.name, job.seed)
    return board
