"""The formats that results are written in. Each is imported only when it is asked for."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any

import orjson

from kbgraph.common.errors import InputError
from kbgraph.results.documents import Document, Result, columns, rows, sheet_rows, with_own_columns


class FormatName(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"
    CSV = "csv"
    TSV = "tsv"
    XLSX = "xlsx"
    PARQUET = "parquet"
    BRAT = "brat"
    HTML = "html"
    NIF = "nif"


_SUFFIXES = {"txt": "text", "ndjson": "jsonl", "htm": "html", "ttl": "nif"}
_FILE_ONLY = (FormatName.XLSX, FormatName.PARQUET, FormatName.BRAT)

Pack = Callable[[Iterable[bytes], Path | None], None]


@dataclass(frozen=True, slots=True)
class OutputFormat:
    """`encode` turns one batch into a chunk, in whichever process did the batch.

    The output is `head`, the chunks and `tail`. A format that cannot be appended to has `pack` instead, which makes
    the output (standard output for None) from all the chunks.
    """

    encode: Callable[[Sequence[Any]], bytes]
    head: bytes = b""
    tail: bytes = b""
    pack: Pack | None = None
    may_replace: Callable[[Path], bool] | None = None  # for a format that is a folder: whether this one is its own


def is_stream(path: Path) -> bool:
    """A device or a pipe, such as /dev/null, which is neither replaced nor resumed."""
    return path.exists() and (not (path.is_file() or path.is_dir()) or path.parent in (Path("/dev"), Path("/dev/fd")))


def refuse_to_replace(path: Path) -> None:
    """Raises `InputError` if writing to `path` would destroy something."""
    if path.exists() and not is_stream(path) and (any(path.iterdir()) if path.is_dir() else path.stat().st_size):
        raise InputError(f"{path} exists. Add --overwrite to replace it, or choose another name.")


def choose_format(name: str | None, output: Path | None, offered: type[StrEnum] = FormatName) -> FormatName:
    """The format that was named, or else the one that the output's suffix stands for."""
    if name is None and output is not None:
        suffix = output.suffix[1:].lower()
        name = _SUFFIXES.get(suffix, suffix)
        if name not in list(offered):
            raise InputError(f"The name {output} does not tell the format. Add --format: {', '.join(offered)}.")
    chosen = FormatName(name or "text")
    if chosen in _FILE_ONLY and (output is None or is_stream(output)):
        raise InputError(f"The format {chosen} cannot go to a stream. Name a file with --output.")
    return chosen


def json_line(value: object) -> bytes:
    """Always ASCII, so that no reader takes U+2028 for a line end, and half an emoji survives."""
    try:
        line = orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE)
        if line.isascii():
            return line
    except orjson.JSONEncodeError:
        pass
    return json.dumps(value, separators=(",", ":")).encode() + b"\n"


def _json_lines(results: Sequence[Result]) -> bytes:
    return b"".join([json_line(result.to_dict()) for result in results])


def result_format(name: FormatName, kind: type[Result], *, to_file: bool, keep: Sequence[str] = ()) -> OutputFormat:
    """How documents, or tagged texts, are written. `keep` names the user's columns that documents carry."""
    match name:
        case FormatName.JSONL:
            return OutputFormat(_json_lines)
        case FormatName.TEXT:
            from kbgraph.outputs import terminal

            return OutputFormat(partial(terminal.encode, screen=terminal.PLAIN if to_file else terminal.screen()))
        case FormatName.CSV | FormatName.TSV | FormatName.XLSX:
            from kbgraph.outputs import sheets

            header = with_own_columns(list(columns(kind)), keep)
            return sheets.sheet_format(name, header, sheet_rows if kind is Document else rows, to_file=to_file)
        case FormatName.PARQUET:
            from kbgraph.outputs import arrow

            pack = partial(arrow.write_parquet, kind=kind, keep=keep)
            return OutputFormat(partial(arrow.encode, kind=kind, keep=keep), pack=pack)
        case FormatName.BRAT:
            from kbgraph.outputs import brat

            return OutputFormat(brat.encode, pack=brat.write_folder, may_replace=brat.may_replace)
        case FormatName.HTML:
            from kbgraph.outputs import page

            return OutputFormat(page.encode, page.head(kind).encode(), page.TAIL.encode())
        case FormatName.NIF:
            from kbgraph.outputs import nif

            return OutputFormat(nif.encode, nif.HEAD.encode())
