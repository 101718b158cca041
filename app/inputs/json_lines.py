"""Reads texts from JSON Lines."""

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, islice
from typing import Any

from kbgraph.common.decoding import open_text, readable
from kbgraph.common.errors import InputError
from kbgraph.inputs.columns import ColumnError, Columns
from kbgraph.inputs.source import TOO_LONG, BadRecordsError, Item, Source, whole_if_possible
from kbgraph.runtime.batches import LONGEST_TEXT, checked

_LONGEST_LINE = 12 * LONGEST_TEXT
"""In characters. An emoji that is escaped in JSON takes twelve."""
_HOPELESS_RECORDS = 1_000
"""When a file begins with this many records that lack a field, the field's name is wrong and the rest is not read."""


def _parsed(line: str) -> dict[str, Any]:
    if len(line) == _LONGEST_LINE:
        raise InputError(TOO_LONG)
    try:
        # Files that were joined end to end have a byte order mark in the middle.
        record = json.loads(readable(line).removeprefix("\ufeff"), strict=False)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not JSON ({getattr(error, 'msg', 'too large')}). Write one object a line.") from None
    if not isinstance(record, dict) or not record:
        raise InputError('This record has no "text". Write lines such as {"id": "q1", "text": "..."}.')
    return record


@lru_cache(maxsize=64)
def _fields(keys: tuple[str, ...], columns: Columns) -> tuple[str, str | None]:
    # A record's other ids, such as its author's, are no reason to refuse it.
    own = [
        key
        for key in keys
        if columns.id or key == columns.text or not key.lower().endswith("id") or len(key.strip()) == 2
    ]
    text, id_ = columns.find(own, "field")
    return own[text], None if id_ is None else own[id_]


def _item(record: dict[str, Any], source: Source, default_id: str) -> Item:
    columns = source.columns
    text, id_ = _fields(tuple(record), columns)
    value = whole_if_possible(record[id_]) if id_ else None
    if isinstance(value, bool) or not isinstance(value, str | int | None):
        raise InputError("The id must be a string or a whole number.")
    others = {key: cell for key, cell in record.items() if key not in (text, id_) or key in columns.kept}
    return source.row_item(value, default_id, checked("" if record[text] is None else record[text]), others)


def _outcomes(source: Source) -> Iterator[tuple[int, Item | InputError]]:
    number, is_first = 0, True
    with open_text(source.file) as file:
        while line := file.readline(_LONGEST_LINE):
            number += 1
            if number == 1 and line.strip() in ("[", "{"):
                raise InputError(f"{source.name} is one JSON value over many lines. Write one object a line.")
            try:
                if line.removeprefix("\ufeff").strip():
                    record = _parsed(line)
                    if is_first:
                        source.check_fields(list(record))
                    is_first = False
                    yield number, _item(record, source, f"{source.name}:{number}")
            except InputError as error:
                yield number, error
            while len(line) == _LONGEST_LINE and not line.endswith("\n"):
                line = file.readline(_LONGEST_LINE)


def read(source: Source) -> Iterator[Item]:
    """A run of records that lack a field is reported as one error."""
    runs = groupby(_outcomes(source), key=lambda outcome: isinstance(outcome[1], ColumnError))
    for place, (lack_a_field, run) in enumerate(runs):
        if not lack_a_field:
            for number, outcome in run:
                if isinstance(outcome, InputError):
                    source.report(f"line {number}", outcome)
                else:
                    yield outcome
            continue
        (first, cause), count = next(run), 1
        last = first
        for number, _ in run if place else islice(run, _HOPELESS_RECORDS - 1):
            last, count = number, count + 1
        if not place and count == _HOPELESS_RECORDS:
            raise InputError(f"{source.name}: {cause}")
        lines = f"line {first}" if count == 1 else f"lines {first} to {last}"
        source.on_bad_record(BadRecordsError(f"{source.name}, {lines}: {cause}", count))
