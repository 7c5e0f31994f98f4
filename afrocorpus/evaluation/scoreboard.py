"""The tables of `evaluate`: a row for each language and model, side by side."""

from collections import Counter, defaultdict
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from afrocorpus.evaluation.seen import Seen

if TYPE_CHECKING:  # The linear classifier needs no torch.
    from afrocorpus.evaluation.data_sets import DataSet
    from afrocorpus.evaluation.models import TrainedModel
    from afrocorpus.evaluation.questions import Exam

Row = dict[str, Any]


class Scoreboard:
    """`notes` are to be shown under the tables, and `changed` counts the prompts that were cut."""

    def __init__(self, compares: bool) -> None:
        self.notes: list[str] = []
        self.changed = Counter[str]()
        self._compares = compares
        self._rows: dict[str, list[Row]] = defaultdict(list)
        self._details: dict[str, list[Row]] = {}

    def add_overlap(self, name: str, data_sets: "list[DataSet]") -> None:
        if not (seen := Seen.load(Path(name).expanduser())):
            self.notes.append(
                f"{name} has no sketch of its training text, so overlap was not checked."
            )
            return
        for data in data_sets:
            if (found := seen.overlap_of(data)).overlapping:
                row = {"input": data.name, **found._asdict(), "percent": found.percent}
                self.add("Overlap with training text", [row], name)
                remedy = "Train" if data.split else "Split it, and train"
                self.notes.append(
                    f"Warning: {'an estimated ' * seen.is_sample}{found.overlapping:,} of the "
                    f"{found.records:,} records scored from {data.name} overlap the training text "
                    f"of {name}, so the figures flatter it. {remedy} on what dedupe --against "
                    "leaves."
                )

    def add_bits(self, name: str, model: "TrainedModel", data_sets: "list[DataSet]") -> None:
        from afrocorpus.evaluation.scoring import bits_by, total_bits

        totals = total_bits(model, chain(*data_sets))
        self.add("Bits (lower is better)", bits_by("lang", totals), name)
        if len(by_source := bits_by("source", totals)) > 1:
            self.add("Bits by source", by_source, name)

    def add_exam(self, name: str, model: "TrainedModel", exam: "Exam", max_tokens: int) -> None:
        # Bits need neither lm-eval nor sacrebleu.
        from afrocorpus.evaluation import harness, zero_shot_scores

        translates = exam.task == "translation"
        column = "direction" if translates else "lang"
        scores = zero_shot_scores.of_translations if translates else zero_shot_scores.of_choices
        rows = []
        for lang, questions in exam.questions.items():
            answers = harness.answered(model, questions, max_tokens)
            right = questions["targets"].to_pylist()
            rows.append({column: lang, "records": len(right)} | scores(answers.texts, right))
            self.changed += Counter({f"prompts cut to fit {name}": answers.cut})
            if translates and (signatures := zero_shot_scores.signatures(right)) not in self.notes:
                self.notes.insert(0, signatures)
        self.add(exam.title, rows + zero_shot_scores.averages(rows, column), name, exam.data)

    def tables(self) -> dict[str, list[Row]]:
        compared = {title: self._side_by_side(rows) for title, rows in self._rows.items()}
        return compared | self._details

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def add_once(self, title: str, rows: list[Row]) -> None:
        """A table that is shown for the first model alone."""
        self._details.setdefault(title, rows)

    def add(self, title: str, rows: list[Row], model: str, data: str = "") -> None:
        """Each row's first column says what it measures, such as a language."""
        for row in rows:
            first = next(iter(row))
            self._rows[title].append({"data": data, first: row[first], "model": model} | row)

    def _side_by_side(self, rows: list[Row]) -> list[Row]:
        subjects: dict[tuple[Any, ...], list[Row]] = defaultdict(list)
        for row in rows:
            subjects[tuple(row.values())[:2]].append(row)
        shown = {"model": self._compares, "data": len({row["data"] for row in rows}) > 1}
        return [
            {name: value for name, value in row.items() if shown.get(name, True)}
            for found in subjects.values()
            for row in found
        ]
