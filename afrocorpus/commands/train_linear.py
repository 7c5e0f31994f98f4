"""`train` for the linear classifier, which takes seconds and so has nothing to resume."""

from pathlib import Path
from typing import Any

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
        rows: list[dict[str, Any]] = []
        for trial in trials:
            tried, _ = fit_linear(train, dev, classes, changes | trial, job.seed)
            answers = predictions(tried, dev["text"].to_pylist()).values()
            pairs = [
                pair
                for (found, _), right in zip(answers, classes.labels(dev), strict=True)
                for pair in zip(found, right, strict=True)
                if pair[1]
            ]
            rows.append(trial | Confusions.of(*zip(*pairs, strict=True)).figures())
            if max(rows, key=lambda row: row["accuracy"]) is rows[-1]:
                model, kept = tried, rows[-1]
        save_linear(model, staging.folder)
        write_seen(data.train, staging.folder)

        board = Scoreboard(compares=False)
        add_scores(board, "linear", model, [dev], "dev", job.seed)
        if len(rows) > 1:
            job.summary.tables["Sweep"] = [row | {"kept": "yes" * (row is kept)} for row in rows]
        job.summary.tables |= board.tables()
        description = f"a linear classifier of {len(model.buckets):,} character n-grams and words"
        job.summary.notes += [*board.notes, f"Trained {description}. The figures are of dev."]
        write_results(job.summary, staging.folder)
        card = linear_card(
            output.name, description, data.survey, job.provenance, job.summary.tables
        )
        (staging.folder / "README.md").write_text(card, "utf-8", errors="replace", newline="\n")
    return job.summary
