"""Reads a file that is one text."""

import io
from collections.abc import Iterator

from kbgraph.common.decoding import open_text, readable
from kbgraph.common.errors import InputError
from kbgraph.common.tables.delimited import find_separator
from kbgraph.inputs import tables
from kbgraph.inputs.columns import are_names
from kbgraph.inputs.own_outputs import EarlierOutput, is_output_text
from kbgraph.inputs.source import TOO_LONG, Item, Source
from kbgraph.runtime.batches import LONGEST_TEXT

_LINES_SAMPLED = 50


def _is_tab_separated(text: str, source: Source) -> bool:
    """Whether a text begins with headings between tabs, and has rows like them. Prose may have tabs too."""
    if "\t" not in text:
        return False
    lines = io.StringIO(text, newline="").readlines()[:_LINES_SAMPLED]
    separator, header = find_separator(lines, source.columns.score) or (None, None)
    if separator != "\t" or not header or not (header.score > 1 or are_names(header.cells)):
        return False
    return any(line.count("\t") == len(header.cells) - 1 for line in lines[header.line :] if line.strip())


def read(source: Source) -> Iterator[Item]:
    """One text, unless the file is what Excel saves as "Text (Tab delimited)" or "Unicode Text"."""
    with open_text(source.file) as file:
        text = file.read(LONGEST_TEXT + 1)
    if not source.named and is_output_text(text):
        raise EarlierOutput
    if source.name != "stdin" and source.file.seekable() and _is_tab_separated(text, source):
        source.file.seek(0)
        yield from tables.read(source)
        return
    try:
        if len(readable(text)) > LONGEST_TEXT:
            raise InputError(TOO_LONG)
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None
    yield source.name, text
