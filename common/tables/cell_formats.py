"""Writes a workbook's numbers and dates as its sheet shows them, so that an id such as 000042 survives.

This covers the formats that ids have. For any other, such as a fraction, the value is written out in full.
"""

import re
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal

_LITERAL = r'"[^"]*"|\\.|[_*].|\[[^\]]*\]'
_SECTION = re.compile(rf"(?:{_LITERAL}|[^;])*")
_TOKEN = re.compile(rf"(?i){_LITERAL}|general|am/pm|y+|m+|d+|h+|s+|.")
_DIGITS = ("0", "#", "?")
_WIDE = Context(prec=400, rounding=ROUND_HALF_UP)  # Room for any float.
_SIGNIFICANT_DIGITS = 15
"""A spreadsheet shows no more of a fraction, and so hides the error in 0.1 + 0.2."""
_LOCAL_DATES = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
"""These two built-in formats follow the reader's locale, which a file does not record."""
_DATE_PARTS = {"yy": "%y", "yyyy": "%Y", "mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A", "am/pm": "%p"}


def _literal(token: str) -> str:
    if token[0] == "[":  # A colour, a locale, or a currency such as [$€-407].
        return token[2:-1].partition("-")[0] if token[1:2] == "$" else ""
    if token[0] in "_*":  # Padding.
        return ""
    return token[1:] if token[0] == "\\" else token.strip('"')


def _in_full(number: float) -> str:
    exact = isinstance(number, int) or number.is_integer()
    return format(Decimal(repr(number) if exact else f"{number:.{_SIGNIFICANT_DIGITS}g}").normalize(_WIDE), "f")


def _whole_part(digits: str, tokens: list[str]) -> str:
    """Fills the placeholders from the right, as in 000-0000. The first one takes the digits that are left over."""
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    parts = ["" if token == "," else _literal(token) for token in tokens]
    if "," in tokens:
        digits = f"{int(digits):,}" if digits else ""
    for at in reversed(places):
        parts[at] = (digits if at == places[0] else digits[-1:]) or ("0" if tokens[at] == "0" else "")
        digits = digits[:-1]
    return "".join(parts) + ("" if places else digits)


def _number(number: float, tokens: list[str]) -> str:
    if any(token.lower() == "general" for token in tokens):
        return "".join(_in_full(number) if token.lower() == "general" else _literal(token) for token in tokens)
    if not set(tokens) & set(_DIGITS) or set(tokens) & {"E", "e", "/"} or number < 0:
        return _in_full(number)
    point = tokens.index(".") if "." in tokens else len(tokens)
    decimals = [token for token in tokens[point:] if token in _DIGITS]
    value = Decimal(_in_full(number)).scaleb(2 * tokens.count("%"), _WIDE)
    whole, _, fraction = format(value.quantize(Decimal(10) ** -len(decimals), context=_WIDE), "f").partition(".")
    shown = iter(fraction.rstrip("0").ljust(decimals.count("0"), "0"))
    after = "".join(next(shown, "") if token in _DIGITS else _literal(token) for token in tokens[point:])
    return _whole_part(whole.lstrip("0"), tokens[:point]) + after


def _date(value: datetime, tokens: list[str]) -> str:
    codes = [token.lower() for token in tokens]
    units = [(at, code[0]) for at, code in enumerate(codes) if re.fullmatch("y+|m+|d+|h+|s+", code)]
    hour = (value.hour % 12 or 12) if "am/pm" in codes else value.hour
    numbers = {"y": value.year, "m": value.month, "d": value.day, "h": hour, "s": value.second}
    parts = [
        value.strftime(_DATE_PARTS[code]) if code in _DATE_PARTS else _literal(token)
        for code, token in zip(codes, tokens, strict=True)
    ]
    around = ["", *(unit for _, unit in units), ""]
    for (at, unit), before, after in zip(units, around, around[2:], strict=False):
        if codes[at] not in _DATE_PARTS:
            is_minute = unit == "m" and (before == "h" or after == "s")
            parts[at] = f"{value.minute if is_minute else numbers[unit]:0{min(len(codes[at]), 2)}}"
    return "".join(parts)


def as_shown(value: object, number_format: str) -> str:
    """A cell's value under its format. A long whole number keeps all its digits, where a sheet would show 1.2E+18."""
    first_section = _SECTION.match(_LOCAL_DATES.get(number_format, number_format))
    tokens = _TOKEN.findall(first_section[0] if first_section else "")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, tokens)
    if isinstance(value, time):
        value = datetime.combine(date(1900, 1, 1), value)
    return _date(value, tokens) if isinstance(value, datetime) and number_format != "General" else str(value)
