"""The geometry of the dossier's charts, in per cent, so that they fit any width while their text keeps its size."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from itertools import accumulate

from librarian.dossier.drift import PERIODS, Drift
from librarian.dossier.facts import Facts

TOP, BASE = 8, 88  # Of the columns. Counts go above them and dates below.


@dataclass(frozen=True)
class Bar:
    share: float
    length: float


@dataclass(frozen=True)
class Row:
    label: str
    bars: tuple[Bar, ...]


@dataclass(frozen=True)
class Block:
    interest: int | None
    start: float
    size: float


@dataclass(frozen=True)
class Column:
    label: str
    tick: str  # Empty where it would crowd its neighbours.
    stars: int
    by_interest: tuple[int, ...]
    x: float
    middle: float
    width: float
    top: float
    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class Charts:
    ribbon: list[Block]
    languages: list[Row]
    columns: list[Column] | None
    period: str | None
    dates: list[date] | None
    bands: list[Row] | None
    own_repos: list[Row] | None


def charts_of(facts: Facts) -> Charts:
    drift, popularity, own_repos = facts.drift, facts.popularity, facts.own_repos
    return Charts(
        ribbon=_stack([each.share for each in facts.interests], 100),
        languages=_rows((each.name, each.share) for each in facts.languages),
        columns=_columns(drift) if drift else None,
        period=PERIODS[drift.months] if drift else None,
        dates=[date.fromisoformat(day) for day in (drift.first, drift.middle, drift.last)] if drift else None,
        bands=_rows((band.name, band.share, band.usual) for band in popularity.bands) if popularity else None,
        own_repos=_rows((each.language, each.built, each.starred) for each in own_repos.languages)
        if own_repos
        else None,
    )


def _rows(lines: Iterable[tuple[str, *tuple[float | None, ...]]]) -> list[Row]:
    known = [(label, [share for share in shares if share is not None]) for label, *shares in lines]
    longest = max((share for _, shares in known for share in shares), default=0) or 1
    return [Row(label, tuple(Bar(each, round(100 * each / longest, 2)) for each in shares)) for label, shares in known]


def _stack(sizes: list[float], scale: float, origin: float = 0) -> list[Block]:
    """A negative scale stacks upwards."""
    edges = [origin + scale * edge for edge in accumulate(sizes, initial=0)]
    return [
        Block(number, round(min(edges[number : number + 2]), 2), round(abs(scale) * size, 2))
        for number, size in enumerate(sizes)
    ]


def _columns(drift: Drift) -> list[Column]:
    slot, scale = 100 / len(drift.periods), (BASE - TOP) / max(period.stars for period in drift.periods)
    every = -(-len(drift.periods) // 4)
    columns = []
    for number, period in enumerate(drift.periods):
        *blocks, rest = _stack([*period.by_interest, period.stars - sum(period.by_interest)], -scale, BASE)
        label = format(date.fromisoformat(period.start), "%Y" if drift.months >= 12 else "%b %Y")
        columns.append(
            Column(
                label,
                label if number % every == every // 2 else "",
                period.stars,
                period.by_interest,
                x=round(slot * (number + 0.1), 2),
                middle=round(slot * (number + 0.5), 2),
                width=round(slot * 0.8, 2),
                top=rest.start,
                blocks=tuple(block for block in [*blocks, Block(None, rest.start, rest.size)] if block.size),
            )
        )
    return columns
