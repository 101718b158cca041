"""Tells whether a saved column holds dates, and which month each is in."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime

from kbgraph.common.errors import InputError

_NUMERIC_FORMATS = "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y"
_WORDED_FORMATS = "%d/%b/%Y", "%d/%B/%Y", "%b/%d/%Y", "%B/%d/%Y", "%d/%b/%y"
_DATE = re.compile(r"\s*(\d{1,4}|[A-Za-z]{3,9})[-/., ]+(\d{1,2}|[A-Za-z]{3,9})[-/., ]+(\d{1,4})(?!\d)")
_NUMERIC_WIDTH, _WORDED_WIDTH = len("2026-12-31"), len("September 30, 2026")


def date_width(sample: str) -> int:
    """How many characters of a value like this one hold its date, without the time. It is 0 if it is no date."""
    if not (date := _DATE.match(sample)):
        return 0
    return _WORDED_WIDTH if any(map(str.isalpha, date.groups())) else _NUMERIC_WIDTH


def _read_as(values: Collection[str], form: str) -> dict[str, str]:
    months = {}
    for value in values:
        if date := _DATE.match(value):
            with suppress(ValueError):
                months[value] = datetime.strptime("/".join(date.groups()), form).strftime("%Y-%m")
    return months


def months_of(values: Collection[str], column: str) -> dict[str, str]:
    """The month of each value that is a date, in the one format that reads the most of them."""
    readings = [_read_as(values, form) for form in _NUMERIC_FORMATS + _WORDED_FORMATS]
    best = max(readings, key=len)
    if any(len(other) == len(best) and other != best for other in readings):
        raise InputError(
            f"The dates in the column {column!r} may have the day or the month first. "
            "Write them as 2026-03-31, and save the table again."
        )
    return best
