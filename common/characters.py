"""Characters that an output cannot hold. One stands in for each, which keeps the offsets."""

import re

_HALVES = re.compile("[\ud800-\udfff]")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def encodable(text: str) -> str:
    """Half an emoji, as a cut-off tweet ends in, has no UTF-8."""
    return text if text.isascii() else _HALVES.sub("\ufffd", text)


def without_controls(text: str) -> str:
    """Control characters are commands to a terminal, and are forbidden in XML."""
    return _UNPRINTABLE.sub("\ufffd", text)


def printable(text: str) -> str:
    """Fit to show, with one kind of line end. This alone does not keep offsets."""
    return without_controls(text.replace("\r\n", "\n").replace("\r", "\n"))


def one_line(text: str) -> str:
    return without_controls(" ".join(text.split()))
