"""Dates as people write them. Those without a zone are in UTC."""

from catalog.importing.scratch import Scratch

NUMERIC = r"^(\d{1,2})[-/.](\d{1,2})[-/.](?:20)?(\d\d)\b"  # The order of day and month has to come from somewhere.
ORDERS = {"dmy": r"20\3-\2-\1", "mdy": r"20\3-\1-\2"}
_DAYS = [
    "%Y-%m-%d",
    "%Y.%m.%d",
    "%Y/%m/%d",
    *(
        day.replace("%b", month)
        for day in ("%d %b %Y", "%b %d %Y", "%d-%b-%Y", "%a %d %b %Y")
        for month in ("%b", "%B")
    ),
    "%A %B %d %Y",
]
_TIMES = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p", " %H:%M:%S %z"]
_FORMATS = [day + time for day in _DAYS for time in _TIMES] + ["%Y%m%d", "%Y%m%dT%H%M%SZ", "%a %b %d %H:%M:%S %Y"]


def moment(column: str, order: str | None) -> str:
    """SQL for the moment in a column of text, NULL where there is none to be sure of."""
    text = f"regexp_replace({column}, '{NUMERIC}', '{ORDERS[order]}')" if order else column
    spelled = rf"regexp_replace(regexp_replace({text}, '[,\pZ]+', ' ', 'g'), ' (UTC|GMT)$', '')"
    # Two-digit years that slipped into %Y, and zeroes that stand for "unknown", fall before GitHub did.
    return rf"""list_filter([CASE
        WHEN regexp_full_match({column}, '\d{{10}}(\.\d+)?') THEN to_timestamp({column}::DOUBLE)
        WHEN regexp_full_match({column}, '\d{{13}}') THEN to_timestamp({column}::DOUBLE / 1000)
        ELSE coalesce(
            try(matching({text}, '\d{{4}}[-/].*[^Mm]')::TIMESTAMPTZ), try_strptime({spelled}, {_FORMATS})::TIMESTAMPTZ
        ) END], lambda at_: at_ >= TIMESTAMPTZ '2007-01-01')[1]"""


def evident_order(scratch: Scratch, table: str, column: str) -> str | None:
    """A column with a 25/03/2024 in it, and no 03/25/2024, has its days first."""
    [(first, second)] = scratch.run(
        rf"""SELECT max(regexp_extract({column}, $1, 1)::INT), max(regexp_extract({column}, $1, 2)::INT)
             FROM {table} WHERE regexp_matches({column}, '^\d\d?[-/.]\d\d?[-/.]20\d\d\b')""",
        NUMERIC,
    )
    if first is None or (first > 12) == (second > 12):
        return None
    return "dmy" if first > 12 else "mdy"
