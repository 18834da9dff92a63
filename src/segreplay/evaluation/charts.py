"""Where the marks of the page's charts go, in SVG units. The templates draw them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from segreplay.evaluation.run import Histogram

LEFT, RIGHT, TOP, BOTTOM = 36, 346, 18, 178
# Okabe and Ito's colours, which colour-blind readers can tell apart.
RUN_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")


@dataclass(frozen=True)
class Axes:
    """Linear scales from the first tick to the last."""

    x_ticks: Sequence[float]
    y_ticks: Sequence[float]

    def x(self, value: float) -> float:
        return round(float(np.interp(value, (self.x_ticks[0], self.x_ticks[-1]), (LEFT, RIGHT))), 1)

    def y(self, value: float) -> float:
        return round(float(np.interp(value, (self.y_ticks[0], self.y_ticks[-1]), (BOTTOM, TOP))), 1)


class Curves(NamedTuple):
    axes: Axes
    points: dict[str, list[list[tuple[int, float]]]]  # (step, mIoU), by group of classes and then by run


class Bar(NamedTuple):
    kind: str
    x: float
    y: float
    width: float
    height: float


def run_colour(index: int) -> str:
    return RUN_COLOURS[index % len(RUN_COLOURS)]


def miou_curves(runs: Sequence[Mapping[int, Mapping[str, float | None]]]) -> Curves:
    """The three charts share their axes, so that they can be read across."""
    points = {
        group: [
            [(step, value) for step, means in run.items() if (value := means[group]) is not None]
            for run in runs
        ]
        for group in ("all", "old", "new")
    }
    lowest = min((value for lines in points.values() for line in lines for _, value in line), default=0)
    floor = min(int(lowest // 20) * 20, 80)
    last = max(1, *map(max, runs))
    stride = -(-last // 10)
    return Curves(Axes(range(0, last + stride, stride), range(floor, 101, 20 if floor < 40 else 10)), points)


def histogram_bars(histogram: Histogram) -> tuple[Axes, list[Bar]]:
    """Stacked bars, with the replayed at the foot."""
    counts = np.array([histogram.replayed, histogram.accepted, histogram.rejected])
    tops = counts.cumsum(axis=0)
    half = -(-int(tops.max()) // 2)
    axes = Axes(np.linspace(histogram.low, histogram.high, 5).tolist(), (0, half, 2 * half))
    width = (RIGHT - LEFT) / counts.shape[1]
    return axes, [
        Bar(
            ("replayed", "spare", "rejected")[kind],
            round(LEFT + column * width, 1),
            axes.y(float(tops[kind, column])),
            round(width - 1, 1),
            round((BOTTOM - TOP) * counts[kind, column] / (2 * half), 1),
        )
        for kind, column in np.argwhere(counts)
    ]


def heat_style(iou: float) -> str:
    """From near white at 0 to dark blue at 100, with text that stays readable."""
    return f"background:hsl(208 65% {97 - 0.7 * iou:.0f}%);color:{'#fff' if iou > 72 else '#111'}"
