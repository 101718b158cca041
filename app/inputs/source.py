"""What every reader is given, and what it yields."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import IO, Any

from kbgraph.common.errors import InputError
from kbgraph.common.progress import Reporter
from kbgraph.common.tables import OnBadRecord
from kbgraph.inputs.columns import Columns
from kbgraph.inputs.own_outputs import EarlierOutput, are_output_fields
from kbgraph.results import DocumentId
from kbgraph.results.origins import Origin, cell_text
from kbgraph.runtime.batches import LONGEST_TEXT

Item = tuple[Any, str]
"""A text's id, or its `Origin` if the other columns are wanted, and the text."""

TOO_LONG = f"The text is over the limit of {LONGEST_TEXT:,} characters. Split it up."


def whole_if_possible(id_: object) -> object:
    """pandas turns a column of whole numbers into floats as soon as one is missing."""
    return int(id_) if isinstance(id_, float) and id_.is_integer() else id_


class BadRecordsError(InputError):
    """Several records have one fault, which is reported once."""

    def __init__(self, message: str, count: int) -> None:
        super().__init__(message)
        self.count = count


@dataclass(frozen=True, slots=True)
class Source:
    """An open file, and how to read it. `named` is False for a file that was found in a folder."""

    file: IO[bytes]
    name: str
    named: bool
    columns: Columns
    on_bad_record: OnBadRecord
    reporter: Reporter

    def report(self, place: str, error: InputError) -> None:
        self.on_bad_record(InputError(f"{self.name}, {place}: {error}"))

    def row_item(self, own_id: DocumentId, made_up_id: str, text: str, others: Mapping[str, object]) -> Item:
        id_ = made_up_id if own_id is None else own_id
        if not self.columns.wants_others:
            return id_, text
        cells = {name: cell_text(value) for name, value in others.items()}
        return Origin(id_, own_id is not None, self.name, cells), text

    def check_fields(self, names: Sequence[str]) -> None:
        """Raises `EarlierOutput` if a file in a folder has the columns or fields that kbgraph writes."""
        if not self.named and are_output_fields(names):
            raise EarlierOutput
