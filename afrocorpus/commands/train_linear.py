"""`train` for the linear classifier, which takes seconds and so has nothing to resume."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa

from afrocorpus.classification.linear import LinearClassifier
from afrocorpus.classification.scores import Confusions
from afrocorpus.commands.declaration import Job, Summary
from afrocorpus.commands.modelling import write_results
from afrocorpus.commands.train_data import Lesson, note_survey
from afrocorpus.evaluation.classifiers import add_scores, predictions
from afrocorpus.evaluation.scoreboard import Scoreboard
from afrocorpus.evaluation.seen import write_seen
from afrocorpus.training.baseline import fit_linear, labelled_table, save_linear
from afrocorpus.training.card import linear_card


def train_linear(
    job: Job, lesson: Lesson, changes: dict[str, Any], trials: list[dict[str, Any]], output: Path
) -> Summary:
    with job.staging(output, "model") as staging:
        data, classes = lesson.data(job, staging.folder, staging.scratch), lesson.classes
        note_survey(job, data.survey)
        train, dev = (labelled_table(part, classes) for part in (data.train, data.dev))
        fitted = (fit_linear(train, dev, classes, changes | trial, job.seed)[0] for trial in trials)
        model = _best(fitted, trials, dev, job.summary) if len(trials) > 1 else next(fitted)
        save_linear(model, staging.folder)
        write_seen(data.train, staging.folder)

        board = Scoreboard(compares=False)
        add_scores(board, "linear", model, [dev], "dev", job.seed)
        job.summary.tables |= board.tables()
        description = f"a linear classifier of {len(model.buckets):,} character n-grams and words"
        job.summary.notes += [*board.notes, f"Trained {description}. The figures are of dev."]
        write_results(job.summary, staging.folder)
        card = linear_card(
            output.name, description, data.survey, job.provenance, job.summary.tables
        )
        (staging.folder / "README.md").write_text(card, "utf-8", errors="replace", newline="\n")
    return job.summary


def _best(
    models: Iterable[LinearClassifier],
    trials: list[dict[str, Any]],
    dev: pa.Table,
    summary: Summary,
) -> LinearClassifier:
    """The most accurate on dev, over all label columns. The summary gets each trial's figures."""
    rows: list[dict[str, Any]] = []
    for model, trial in zip(models, trials, strict=True):
        answers = predictions(model, dev["text"].to_pylist()).values()
        pairs = [
            pair
            for (found, _), right in zip(answers, model.classes.labels(dev), strict=True)
            for pair in zip(found, right, strict=True)
            if pair[1]
        ]
        rows.append(trial | Confusions.of(*zip(*pairs, strict=True)).figures())
        if max(rows, key=lambda row: row["accuracy"]) is rows[-1]:
            best, kept = model, rows[-1]
    summary.tables["Sweep"] = [row | {"kept": "yes" * (row is kept)} for row in rows]
    return best
