"""Line charts, as the coordinates that a template draws in SVG."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import floor, log10

LEFT, RIGHT, TOP, BOTTOM = 56, 540, 12, 252
Points = Sequence[Sequence[float]]


@dataclass(frozen=True)
class Chart:
    title: str
    x_title: str
    lines: list[tuple[str, str]]  # A label, and the points of a polyline.
    x_ticks: list[tuple[str, str]]  # A position and its label.
    y_ticks: list[tuple[str, str]]


def chart(title: str, x_title: str, series: Mapping[str, Points], x_scale: float = 1, x_unit: str = "") -> Chart | None:
    """Both axes start at zero, and y is a share. None if there is nothing to draw."""
    points = [point for line in series.values() for point in line]
    if not points:
        return None
    xs, ys = (_ticks(max(point[axis] for point in points)) for axis in (0, 1))

    def across(x: float) -> str:
        return f"{LEFT + (RIGHT - LEFT) * x / xs[-1]:.1f}"

    def up(y: float) -> str:
        return f"{BOTTOM - (BOTTOM - TOP) * y / ys[-1]:.1f}"

    return Chart(
        title,
        x_title,
        [(label, " ".join(f"{across(x)},{up(y)}" for x, y, *_ in line)) for label, line in series.items()],
        [(across(x), f"{x * x_scale:g}{x_unit}") for x in xs],
        [(up(y), f"{y * 100:g}%") for y in ys],
    )


def _ticks(highest: float) -> list[float]:
    """Round values from zero to at least `highest`, in five steps at most."""
    highest = highest or 1
    unit = 10.0 ** floor(log10(highest / 5))
    step = next(unit * times for times in (1, 2, 5, 10, 20) if 5 * unit * times >= highest)
    return [step * count for count in range(6) if step * (count - 1) < highest]
