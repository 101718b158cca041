"""What a file says about a text, besides the text."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from kbgraph.results.documents import DocumentId


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a command needs the other columns, this travels with a text in place of its id.

    An id is the user's own unless kbgraph made it up from the file's name. `table` names the file, if that has rows.
    """

    id: DocumentId
    is_own_id: bool = False
    table: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)


def cell_text(value: object) -> str:
    """A value of JSON, Parquet or pandas, as a table's cell would hold it."""
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    is_missing = value is None or (not isinstance(value, str) and str(value) in ("nan", "NaT", "<NA>"))
    return "" if is_missing else str(value)
