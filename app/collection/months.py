"""Tells whether a saved column holds dates, and which month each is in."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime

from kbgraph.common.errors import InputError

_NUMERIC_FORMATS = "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y"
_WORDED_FORMATS = "%d/%b/%Y", "%d/%B/%Y", "%b/%d/%Y", "%B/%d/%Y", "%d/%b/%y"
_PART = r"(\d{1,4}|[a-z]{3,9})(?:(?<=\d)(?:st|nd|rd|th))?[-/., ]+"
_DATE = re.compile(rf"\s*(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+)?{_PART}{_PART}(\d{{1,4}})(?!\d)", re.I)
_NUMERIC_WIDTH, _WORDED_WIDTH = len("2026-12-31"), len("Wednesday, September 30th, 2026")

# Seconds or milliseconds since 1970, from 2001 to 2033. An id can look the same, so the column's name must say it too.
_UNIX_TIME = re.compile(r"(1\d{9})(\d{3})?(\.\d*)?")
_TIME_COLUMN = re.compile(r"date|time|created|posted|utc", re.I)


def date_width(sample: str, column: str) -> int:
    """How many characters of a value like this one hold its date. It is 0 if it is no date."""
    if _UNIX_TIME.fullmatch(sample) and _TIME_COLUMN.search(column):
        return _NUMERIC_WIDTH
    if not (date := _DATE.match(sample)):
        return 0
    return _WORDED_WIDTH if any(map(str.isalpha, date[0])) else _NUMERIC_WIDTH


def _read_as(days: Collection[str], form: str) -> dict[str, str]:
    months = {}
    for day in days:
        with suppress(ValueError):
            months[day] = f"{datetime.strptime(day, form):%Y-%m}"
    return months


def months_of(values: Collection[str], column: str) -> dict[str, str]:
    """The month of each value that is a date, in the one format that reads the most of them."""
    days = {value: "/".join(date.groups()) for value in values if (date := _DATE.match(value))}
    readings = [_read_as(set(days.values()), form) for form in _NUMERIC_FORMATS + _WORDED_FORMATS]
    best = max(readings, key=len)
    if any(len(other) == len(best) and other != best for other in readings):
        raise InputError(
            f"The dates in the column {column!r} may have the day or the month first. "
            "Write them as 2026-03-31, and save the table again."
        )
    seconds = {value: int(time[1]) for value in values if (time := _UNIX_TIME.fullmatch(value))}
    months = {value: f"{datetime.fromtimestamp(second, UTC):%Y-%m}" for value, second in seconds.items()}
    return months | {value: best[day] for value, day in days.items() if day in best}
