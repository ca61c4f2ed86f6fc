"""Training curves: the columns of a run's metrics.csv, laid out as lines in a unit square."""

import csv
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

type Point = tuple[float, float]

# The first column is drawn solid and the second dashed.
_CHARTS = {
    "Training loss": ["train/loss"],
    "F1": ["dev/f1", "train_sample/f1"],
    "Exact match": ["dev/exact_match", "train_sample/exact_match"],
    "Learning rate": ["train/learning_rate"],
}
_MAX_POINTS = 200


@dataclass(frozen=True)
class Line:
    system: int
    dashed: bool
    points: list[Point]


@dataclass(frozen=True)
class Chart:
    """Each axis runs from its first tick at 0 to its last at 1."""

    title: str
    x_ticks: list[float]
    y_ticks: list[float]
    lines: list[Line]


def training_charts(logs: Sequence[Path | None]) -> list[Chart]:
    """A chart for each quantity that any system logged."""
    runs = {system: _read_columns(log) for system, log in enumerate(logs) if log and log.is_file()}
    charts = []
    for title, names in _CHARTS.items():
        lines = [
            Line(system, dashed=name != names[0], points=_thin(columns[name]))
            for system, columns in runs.items()
            for name in names
            if columns.get(name)
        ]
        if lines:
            charts.append(_lay_out(title, lines))
    return charts


def _read_columns(log: Path) -> dict[str, list[Point]]:
    """The finite (step, value) pairs of each charted column. A resumed run repeats steps: the last wins."""
    columns: dict[str, dict[float, float]] = defaultdict(dict)
    charted = [name for names in _CHARTS.values() for name in names]
    with log.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            # A run that was killed may leave its last row short.
            for name in filter(row.get, charted) if None not in row.values() else ():
                columns[name][float(row["step"])] = float(row[name])
    return {
        name: sorted(point for point in values.items() if math.isfinite(point[1]))
        for name, values in columns.items()
    }


def _thin(points: list[Point]) -> list[Point]:
    size = math.ceil(len(points) / _MAX_POINTS)
    chunks = (points[start : start + size] for start in range(0, len(points), size))
    return [(fmean(x for x, _ in chunk), fmean(y for _, y in chunk)) for chunk in chunks]


def _lay_out(title: str, lines: list[Line]) -> Chart:
    xs, ys = zip(*(point for line in lines for point in line.points), strict=True)
    x_ticks, y_ticks = _ticks(0, max(xs)), _ticks(min(ys), max(ys))

    def place(point: Point) -> Point:
        return point[0] / x_ticks[-1], (point[1] - y_ticks[0]) / (y_ticks[-1] - y_ticks[0])

    placed = [Line(line.system, line.dashed, list(map(place, line.points))) for line in lines]
    return Chart(title, x_ticks, y_ticks, placed)


def _ticks(low: float, high: float) -> list[float]:
    """A few evenly spaced round numbers that enclose the range."""
    rough = ((high - low) or abs(high) or 1) / 5
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10, 20) if unit * factor >= rough)
    first = math.floor(low / step)
    return [step * index for index in range(first, max(math.ceil(high / step), first + 1) + 1)]
