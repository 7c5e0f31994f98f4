"""Plots as inline SVG.

Everything is placed in percent and nothing is scaled, so labels keep their size on a phone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log10
from typing import Any, NamedTuple

import numpy as np

from afrocorpus.reporting.page.markup import Html, tag

COLOURS = 8  # as many as the style sheet has
_MOST_POINTS = 300
_MOST_DOTS = 40


class Series(NamedTuple):
    name: str
    points: Sequence[tuple[float, float]]
    colour: int
    is_faint: bool = False
    marked: tuple[float, float] | None = None


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: list[float]

    @classmethod
    def over(cls, low: float, high: float, *, snug: bool = False, finest: float = 0) -> "Axis":
        """With round ticks. It ends at one, unless it is `snug`."""
        if high - low <= abs(high) * 1e-9:
            high = low + (abs(low) / 10 or 1)
        power = 10 ** floor(log10((high - low) / 5))
        step = max(next(n * power for n in (1, 2, 5, 10) if n * power * 5 >= high - low), finest)
        ticks = [n * step for n in range(floor(low / step + 1e-9), ceil(high / step - 1e-9) + 1)]
        if snug:
            return cls(low, high, [tick for tick in ticks if low <= tick <= high + step / 1e6])
        return cls(ticks[0], ticks[-1], ticks)

    def at(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)


def short(number: float) -> str:
    for size, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(number) >= size:
            return f"{number / size:.4g}{suffix}"
    return f"{number:.4g}"


def _plot(kind: str, title: str, y: Axis, labels: list[tuple[float, str]], *marks: Any) -> Html:
    heights = {tick: f"{100 - y.at(tick):g}%" for tick in y.ticks}
    return tag(
        f"svg.plot.{kind}",
        (tag("line.grid", x1=0, x2="100%", y1=at, y2=at) for at in heights.values()),
        (tag("text.y", short(tick), x=-8, y=at, dy=4) for tick, at in heights.items()),
        (tag("text.x", label, x=f"{at:g}%", y="100%", dy=18) for at, label in labels),
        *marks,
        role="img",
        aria_label=title,
    )


def _figure(title: str, about: str, *parts: Any) -> Html:
    return tag("figure", tag("figcaption", tag("b", title), tag("span", about)), *parts)


def histogram(
    title: str, about: str, edges: Sequence[float], counts: Sequence[int], unit: str
) -> Html:
    """Bar `n` is from `edges[n]` up to the next. All are drawn equally wide."""
    y, width = Axis.over(0, max(counts), finest=1), 100 / len(counts)
    every = ceil(len(counts) / 6)
    every = next((n for n in range(every, 2 * every) if len(counts) % n == 0), every)
    labels = [(n * width, short(edge)) for n, edge in enumerate(edges)][::every]
    heights = (max(y.at(count), 1) for count in counts)  # One record in a million still shows.
    bars = (
        tag(
            "rect",
            tag("title", f"{count:,} in the bar from {edges[n]:g}"),
            x=f"{(n + 0.06) * width:.2f}%",
            width=f"{0.88 * width:.2f}%",
            rx=1.5,
            y=f"{100 - height:g}%",
            height=f"{height:g}%",
        )
        for n, (count, height) in enumerate(zip(counts, heights, strict=True))
        if count
    )
    return _figure(title, about, _plot("bars", title, y, labels, bars), tag("p.unit", unit))


def curves(title: str, about: str, series: Sequence[Series]) -> Html:
    """Lines over the steps of training."""
    lines = [_thinned(one.points) for one in series]
    steps, values = np.concatenate(lines).T
    x, y = Axis.over(0, steps.max(), snug=True, finest=1), Axis.over(values.min(), values.max())
    marks = []
    for one, line in zip(series, lines, strict=True):
        points = " ".join(f"{x.at(step):g},{100 - y.at(value):.2f}" for step, value in line)
        dotted = line if len(line) <= (1 if one.is_faint else _MOST_DOTS) else ()
        marks.append(
            tag(
                f"g.{_look(one)}",
                tag(
                    "svg",
                    tag("polyline", points=points),
                    viewBox="0 0 100 100",
                    preserveAspectRatio="none",
                ),
                (_dot("circle", point, x, y, 2.5) for point in dotted),
                one.marked and _dot("circle.best", one.marked, x, y, 5.5),
            )
        )
    labels = [(x.at(tick), short(tick)) for tick in x.ticks]
    legend = tag("ul.legend", (tag(f"li.{_look(one)}", tag("bdi", one.name)) for one in series))
    return _figure(
        title, about, _plot("lines", title, y, labels, marks), tag("p.unit", "step"), legend
    )


def _look(series: Series) -> str:
    is_dashed = series.is_faint or series.colour // COLOURS % 2
    return f"c{series.colour % COLOURS}{'.dashed' * is_dashed}"


def _dot(name: str, point: Sequence[float], x: Axis, y: Axis, radius: float) -> Html:
    step, value = point
    label = tag("title", f"{value:.4g} at step {step:,.0f}")
    return tag(name, label, cx=f"{x.at(step):g}%", cy=f"{100 - y.at(value):.2f}%", r=radius)


def _thinned(points: Sequence[tuple[float, float]]) -> np.ndarray:
    """A long run is drawn through the means of its stretches, between its true ends."""
    line = np.array(points, float)
    if len(line) <= _MOST_POINTS:
        return line
    means = [part.mean(axis=0) for part in np.array_split(line[1:-1], _MOST_POINTS - 2)]
    return np.array([line[0], *means, line[-1]])
