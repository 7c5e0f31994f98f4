"""The sections about training runs."""

from collections.abc import Sequence
from typing import Any

from afrocorpus.reporting.page.charts import Series, curves, short
from afrocorpus.reporting.page.markup import Html, Section, table, tag, tiles
from afrocorpus.reporting.runs import Run, cautions, outcomes

_LOWER = "lower is better"
_BEST = "lower is better; a ring marks the best step"


def overview(runs: Sequence[Run]) -> list[Any]:
    """One run's figures. Of several, none is called the best: their losses may not compare."""
    if len(runs) != 1 or not runs[0].curves:
        return []
    [run] = runs
    seconds = run.last("seconds")
    figures = {
        "Best dev loss": run.best and round(run.best[1], 3),
        "Steps": run.last("step"),
        "Tokens": run.last("tokens"),
        "Minutes": seconds and round(seconds / 60, 1),
    }
    return [tiles((name, short(value)) for name, value in figures.items() if value is not None)]


def sections(runs: Sequence[Run]) -> list[Section]:
    warnings = tag("ul.findings", (tag("li.warn", note) for note in cautions(runs)))
    names = dict.fromkeys(name for run in runs for name in run.settings)
    settings = [
        {"setting": name.replace("_", " ")} | {run.name: run.settings.get(name) for run in runs}
        for name in names
    ]
    found = []
    if stepped := [run for run in runs if run.curves]:
        found.append(Section("Runs", [warnings, table(outcomes(stepped))]))
        found.append(Section("Curves", [tag("div.panels.wide", _figures(stepped))]))
    return [*found, Section("Settings", [table(settings)])] if settings else found


def _figures(runs: Sequence[Run]) -> list[Html]:
    def overlaid(figure: str) -> list[Series]:
        return [
            Series(
                run.name, run.curves[figure], n, marked=run.best if figure == "dev_loss" else None
            )
            for n, run in enumerate(runs)
            if figure in run.curves
        ]

    dev, train = overlaid("dev_loss"), overlaid("train_loss")
    plots = [("Dev loss", _BEST, dev), ("Train loss", _LOWER, train)]
    if len(runs) == 1:
        both = [one._replace(name="train", colour=1, is_faint=True) for one in train]
        plots = [("Loss", _BEST, both + [one._replace(name="dev") for one in dev])]
    for name in dict.fromkeys(name for run in runs for name in run.curves):
        if name.startswith("dev_") and name != "dev_loss":
            plots.append((name.replace("_", " ").capitalize(), "", overlaid(name)))
    plots.append(("Learning rate", "", overlaid("lr")))
    return [curves(*plot) for plot in plots if plot[2]]
