"""How a taste has moved. It reads only stars whose dates are exact."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from math import sqrt

from librarian.dossier.stars import Starred

MIN_STARS = 20
MAX_PERIODS = 12
PERIODS = {1: "month", 3: "quarter", 6: "half-year", 12: "year", 24: "two years"}  # By their length in months.
MAX_SHIFTS = 4
MIN_CHANGE = 0.05
MIN_Z = 3.0  # Some twenty interests and languages are tried, so two standard errors would find shifts in noise.


@dataclass(frozen=True)
class Period:
    start: str  # Like every date here, in ISO format.
    stars: int
    by_interest: tuple[int, ...]  # In the order of the interests. Empty if they have none.


@dataclass(frozen=True)
class Shift:
    kind: str  # "interest" or "language"
    name: str
    before: float
    after: float


@dataclass(frozen=True)
class Drift:
    stars: int
    first: str
    middle: str  # Shifts compare the stars from this day on with those before it.
    last: str
    months: int  # In one period.
    periods: tuple[Period, ...]
    shifts: tuple[Shift, ...]  # The largest first. Only those too large for chance.


def drift_of(stars: Sequence[Starred], interests: Sequence[str], interest_of: Mapping[int, str]) -> Drift | None:
    """None unless there are enough exact dates, in more than one month."""
    dated = sorted((star.day, star) for star in stars if star.day)
    if len(dated) < MIN_STARS or _month(dated[0][0]) == _month(dated[-1][0]):
        return None
    first, last = dated[0][0], dated[-1][0]
    fitting = (each for each in PERIODS if _month(last) // each - _month(first) // each < MAX_PERIODS)
    months = min(fitting, default=max(PERIODS))
    totals = Counter(_month(day) // months for day, _ in dated)
    cells = Counter((_month(day) // months, interest_of.get(star.repo_id)) for day, star in dated)
    periods = [
        Period(_start(number * months), totals[number], tuple(cells[number, name] for name in interests))
        for number in range(min(totals), max(totals) + 1)[-MAX_PERIODS:]
    ]
    middle = dated[len(dated) // 2][0]
    halves = [star for day, star in dated if day < middle], [star for day, star in dated if day >= middle]
    shifts = _shifts("interest", *([interest_of.get(star.repo_id, "") for star in half] for half in halves))
    shifts += _shifts("language", *([star.language for star in half] for half in halves))
    shifts.sort(key=lambda shift: -abs(shift.after - shift.before))
    return Drift(len(dated), str(first), str(middle), str(last), months, tuple(periods), tuple(shifts[:MAX_SHIFTS]))


def _shifts(kind: str, earlier: Sequence[str], later: Sequence[str]) -> list[Shift]:
    """By the z-test for two proportions."""
    before, after = Counter(filter(None, earlier)), Counter(filter(None, later))
    then, now = before.total(), after.total()
    if min(then, now) < MIN_STARS / 2:
        return []
    found = []
    for name, count in sorted((before + after).items()):
        pooled = count / (then + now)
        error = sqrt(pooled * (1 - pooled) * (1 / then + 1 / now))
        if abs(after[name] / now - before[name] / then) >= max(MIN_CHANGE, MIN_Z * error):
            found.append(Shift(kind, name, round(before[name] / then, 4), round(after[name] / now, 4)))
    return found


def _month(day: date) -> int:
    return 12 * day.year + day.month - 1


def _start(month: int) -> str:
    return str(date(month // 12, month % 12 + 1, 1))
