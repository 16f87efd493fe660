"""Counts and periods, as people write them."""

import calendar
import re
from datetime import date, timedelta

from django.utils import timezone

from librarian.search.conditions import DAY, Unreadable

Period = tuple[date | None, date | None]  # Its first and last day. An open end is None.

NUMBERS = {"a": 1, "an": 1, "a couple": 2, "a couple of": 2, "a few": 3} | {
    word: number
    for number, word in enumerate(["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 1)
}
SCALES = {"hundred": 100, "k": 1_000, "thousand": 1_000, "m": 10**6, "million": 10**6}
DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}  # Their first months, in the north.
RECENT = timedelta(days=90)

_NUMBER = "|".join(sorted(NUMBERS, key=len, reverse=True))
_DIGITS = r"\d{1,3}(?:,\d{3}){1,2}|\d{1,7}(?:\.\d{1,3})?"
COUNT = f"(?:(?:{_DIGITS})(?: ?(?:{'|'.join(SCALES)}))?|(?:{_NUMBER}) (?:hundred|thousand|million))"
_MONTH = "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
_MONTH += "|nov(?:ember)?|dec(?:ember)?)"
_YEAR = r"(?:19|20)\d\d"
ISO = rf"{_YEAR}(?:-\d\d?){{0,2}}"
SPAN = rf"(?:(?:\d{{1,3}}|{_NUMBER}|few|couple of) )?(?:{'|'.join(DAYS)})s?"
RELATIVE = (
    f"(?:(?:about|around|over|more than|less than) )?{SPAN} ago|(?:the )?past {SPAN}|the last {SPAN}"
    f"|(?:earlier )?(?:this|last) (?:{'|'.join(SEASONS)}|{_MONTH}|{SPAN})|today|yesterday|recently|lately"
)
_DATED = rf"(?:\d\d? )?{_MONTH}(?: \d\d?,?)?(?: (?:of )?(?:{_YEAR}|(?:last|this) year))?|{ISO}"
WHEN = f"(?:{RELATIVE}|{_DATED})"
_LEADS = "since|after|before|prior to|until|up to|in|on|during|within|over|for|from|around"
# "In two years" needs its preposition, and "last year" has none.
TIME = (
    f"(?:(?:back |sometime )?(?:(?:between|from) {WHEN} (?:and|to) |(?:{_LEADS}) )?{WHEN}"
    f"(?: or (?:later|newer|earlier))?|(?:in|within|for) (?:over |more than |at least )?{SPAN})"
)


def count(text: str) -> int:
    found = re.fullmatch(f"(.+?) ?({'|'.join(SCALES)})?", text.lower().replace(",", ""))
    assert found
    return round(float(NUMBERS.get(found[1], found[1])) * SCALES.get(found[2], 1))


def period(time: str) -> Period:
    """Of words that match TIME. Raises Unreadable."""
    time = re.sub("^(?:back|sometime) ", "", time.lower())
    if open_ended := re.fullmatch("(.+) or (?:(earlier)|later|newer)", time):
        first, last = period(open_ended[1])
        return (None, last) if open_ended[2] else (first, None)
    if both := re.fullmatch(f"(?:between|from) ({WHEN}) (?:and|to) ({WHEN})", time):
        return days(both[1])[0], days(both[2])[1]
    lead = re.match(f"({_LEADS}) ", time) if not re.fullmatch(WHEN, time) else None
    first, last = days(time[lead.end() :] if lead else time)
    match lead and lead[1]:
        case "since":
            return first or last, None
        case "after":
            return last + DAY if last else first, None
        case "before" | "prior to":
            return None, first - DAY if first else last
        case "until" | "up to":
            return None, last or first
    return first, last


def days(when: str) -> Period:
    """Raises Unreadable for a day that the calendar lacks."""
    today = timezone.localdate()
    when = when.removeprefix("earlier ")
    try:
        if re.fullmatch(ISO, when):
            return _calendar(*map(int, when.split("-")))
        if named := re.search(rf"\b(?:{_MONTH}|{'|'.join(SEASONS)})\b", when):
            return _named(named[0], when, today)
    except ValueError:
        raise Unreadable from None
    back = int(when.startswith(("last", "yesterday")))
    match when.split():
        case ["today" | "yesterday"]:
            return today - back * DAY, today - back * DAY
        case ["recently" | "lately"]:
            return today - RECENT, None
        case ["this" | "last", "year"]:
            return _calendar(today.year - back) if back else (date(today.year, 1, 1), None)
        case ["this" | "last", "month"]:
            before = today.replace(day=1) - DAY
            return _calendar(before.year, before.month) if back else (today.replace(day=1), None)
        case ["this" | "last", "week"]:
            return today - (today.weekday() + 7 * back) * DAY, None
    return _counted_back(when, today)


def _calendar(year: int, month: int | None = None, day: int | None = None) -> tuple[date, date]:
    if month is None:
        return date(year, 1, 1), date(year, 12, 31)
    if day is None:
        return date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1])
    return date(year, month, day), date(year, month, day)


def _named(name: str, when: str, today: date) -> Period:
    """A month or a season. Without a year, it is the latest that has begun, or with "last" the latest that is over."""
    month = SEASONS.get(name) or MONTHS.index(name[:3]) + 1
    months = 3 if name in SEASONS else 1
    if year := re.search(_YEAR, when):
        in_year = int(year[0])
    elif when.endswith(" year"):
        in_year = today.year - when.endswith("last year")
    else:
        in_year = today.year + (today.month - month - months * when.startswith("last")) // 12
    if day := re.search(r"\b\d\d?\b", when):
        return _calendar(in_year, month, int(day[0]))
    later, last_month = divmod(month + months - 2, 12)
    return date(in_year, month, 1), _calendar(in_year + later, last_month + 1)[1]


def _counted_back(when: str, today: date) -> Period:
    found = re.search(rf"(?:\b(\d+|{_NUMBER}|few|couple of) )?({'|'.join(DAYS)})(s?)", when)
    assert found
    number = found[1] or ("two" if found[3] else "one")
    unit = DAYS[found[2]] * DAY
    then = today - unit * int(NUMBERS.get(number) or NUMBERS.get(f"a {number}") or number)
    if not when.endswith(" ago") or when.startswith("less than"):
        return then, None
    if when.startswith(("over", "more than")):
        return None, then
    slack = max(unit * (2 if "few" in number else 0.75), (today - then) / 4)  # Nobody remembers it to the day.
    return then - slack, min(then + slack, today)
