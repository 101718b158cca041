"""Turns users' files into text. They may be UTF-8, or UTF-16 or Windows-1252 as Excel and Notepad save them."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import IO

from kbgraph.common.chunks import as_file
from kbgraph.common.errors import InputError

_ENCODINGS = "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"
_BLOCK_BYTES = 1 << 16
_LONGEST_LINE_BYTES = 1 << 23
_CAPITAL_AND_MARK = re.compile(rb"(?<=[A-Za-z])[\xc4-\xdf][\x85\x92-\x97\xa0\xae\xbb]")
"""Windows-1252 that happens to be valid UTF-8 too, as in "CAFÉ’S"."""
_BAD_BYTE = "\udcff"
"""Stands for bytes that do not decode, so that they cost their own record and not the whole file."""

codecs.register_error("kbgraph.mark", lambda error: (_BAD_BYTE, error.end))


def _encoding(sample: bytes) -> str:
    import chardet

    return chardet.detect(sample, include_encodings=_ENCODINGS, no_match_encoding="utf-8")["encoding"] or "utf-8"


def _is_plain(data: bytes) -> bool:
    return data.isascii() and b"\0" not in data


def _from_windows(line: bytes) -> bytes:
    """A line of a file that began as Windows-1252. Files get joined, so one that is plainly UTF-8 is left as it is."""
    if line.isascii():
        return line
    with suppress(UnicodeDecodeError):
        if line.decode() and not _CAPITAL_AND_MARK.sub(b"", line).isascii():
            return line
    return line.decode("cp1252", "kbgraph.mark").encode(errors="surrogateescape")


def _utf8_blocks(file: IO[bytes]) -> Iterator[bytes]:
    """ASCII says nothing about an encoding, so the sample is the first line with more, however late it comes."""
    blocks = iter(partial(getattr(file, "read1", file.read), _BLOCK_BYTES), b"")
    for block in blocks:
        if _is_plain(block):
            yield block
            continue
        block += file.readline(_LONGEST_LINE_BYTES)
        encoding = _encoding(next(line for line in block.splitlines(keepends=True) if not _is_plain(line)))
        if codecs.lookup(encoding).name == "cp1252":
            for lines in chain([block], (more + file.readline(_LONGEST_LINE_BYTES) for more in blocks)):
                yield b"".join(map(_from_windows, lines.splitlines(keepends=True)))
        else:
            for text in codecs.iterdecode(chain([block], blocks), encoding, "kbgraph.mark"):
                yield text.encode(errors="surrogateescape")


def open_text(file: IO[bytes]) -> io.TextIOWrapper:
    """The file's text, as a stream. No line end is translated, so offsets are true to the file.

    Pass what you read through `readable`, which refuses bytes that did not decode. Closing this leaves `file` open.
    """
    return io.TextIOWrapper(as_file(_utf8_blocks(file)), "utf-8", "surrogateescape", newline="")


def readable(text: str) -> str:
    """Returns a piece of what `open_text` read, or raises `InputError` if it was not text."""
    if _BAD_BYTE in text:
        raise InputError('This is not text, or it mixes encodings. Save it as UTF-8 (in Excel, "CSV UTF-8" or XLSX).')
    return text
