"""A report is tables and plots as plain data, which the terminal, JSON and HTML each lay out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Cell = str | int | float | None

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Table:
    """`key` names it in JSON. A cell is None where a measure is undefined."""

    key: str
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    def records(self) -> list[dict[str, Cell]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


@dataclass(frozen=True, slots=True)
class Series:
    """For bars, `x` holds their names."""

    name: str
    style: Literal["line", "points", "guide", "bars"]
    x: Sequence[Any]
    y: Sequence[float]


@dataclass(frozen=True, slots=True)
class Plot:
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]


Section = Table | Plot


@dataclass(frozen=True, slots=True)
class Report:
    """`facts` say what was measured, and how."""

    title: str
    facts: dict[str, Cell]
    sections: Sequence[Section] = field(default_factory=tuple)

    @property
    def tables(self) -> dict[str, Table]:
        return {section.key: section for section in self.sections if isinstance(section, Table)}

    def to_dict(self) -> dict[str, Any]:
        tables = {key: table.records() for key, table in self.tables.items()}
        return {"title": self.title, "facts": self.facts, "tables": tables}


def shown(cell: Cell) -> str:
    return "-" if cell is None else f"{cell:,}" if isinstance(cell, int) else str(cell)


def as_label(cell: Cell) -> str:
    """On one line, with nothing that HTML or SVG cannot hold."""
    return _CONTROL.sub(" ", shown(cell))
