"""Tables for a person at a terminal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kbgraph.common.characters import printable
from kbgraph.outputs import terminal

if TYPE_CHECKING:
    from rich.table import Table

    from kbgraph.lookup import Match

__all__ = ["matches_table", "new_table", "printable"]


def new_table(*headers: str) -> "Table":
    """Cells fold rather than lose their ends on a narrow terminal."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for header in headers:
        table.add_column(header, overflow="fold")
    return table


def matches_table(matches: Sequence["Match"]) -> str:
    if not matches:
        return "No concept has that id, or a name that shares a word with that term.\n"
    rows = [(one.id, one.name, one.type or "", one.kb, f"{one.score:.2f}", one.reason) for one in matches]
    styles = ["" if match.usable else terminal.DIM for match in matches]
    return terminal.table(("Concept", "Name", "Type", "From", "Score", "Why"), rows, terminal.screen(), styles)
