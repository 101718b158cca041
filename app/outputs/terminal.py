"""Results laid out for a person. Rich would double the time that a file takes, and slow every start."""

import os
import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from kbgraph.common.characters import one_line, printable
from kbgraph.results import Document, Entity, Result, Term
from kbgraph.results.marking import HEADER, concept_rows, topic_line
from kbgraph.results.reasons import topic_reasons

BOLD, DIM = "1", "2"
_COLOURS = {"disorder": "31", "drug": "32", "anatomy": "33", "diagnostic": "34", "procedure": "35"}
_CYAN = "36"
_GAP = "  "
_WIDEST_CELL = 200


@dataclass(frozen=True, slots=True)
class Screen:
    """`width` is None where lines may be as long as they need."""

    colour: bool = False
    width: int | None = None

    def styled(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.colour and style else text


PLAIN = Screen()


def screen() -> Screen:
    """What standard output can show."""
    if not sys.stdout.isatty():
        return PLAIN
    return Screen(not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb", shutil.get_terminal_size()[0])


def _widths(columns: list[list[str]], room: int | None) -> list[int]:
    """A word or an id is broken only once every column has shrunk to its longest."""
    widths = [min(max(map(len, column)), _WIDEST_CELL) for column in columns]
    if room and widths:
        words = [max(map(len, " ".join(column).split())) for column in columns]
        for _ in range(sum(widths) + len(_GAP) * (len(widths) - 1) - room):
            place = max(range(len(widths)), key=lambda place: (widths[place] > words[place], widths[place]))
            widths[place] = max(widths[place] - 1, 1)
    return widths


def table(header: Sequence[str], rows: Sequence[Sequence[str]], screen: Screen, styles: Sequence[str] = ()) -> str:
    """Cells fold rather than lose their ends on a narrow terminal. A row's style goes to its first cell."""
    columns = [list(map(one_line, column)) for column in zip(header, *rows, strict=True) if any(column[1:])]
    widths = _widths(columns, screen.width)
    lines = []
    for cells, style in zip_longest(zip(*columns, strict=True), [BOLD, *styles][: len(rows) + 1], fillvalue=""):
        folded = [[c] if len(c) <= w else textwrap.wrap(c, w) for c, w in zip(cells, widths, strict=False)]
        for parts in zip_longest(*folded, fillvalue=""):
            first, *rest = map(str.ljust, parts, widths)
            lines.append(_GAP.join([screen.styled(first, style), *rest]).rstrip())
    return "\n".join(lines) + "\n"


def _style(span: Entity | Term) -> str:
    if isinstance(span, Term):
        return _CYAN
    return _COLOURS.get(span.type, _CYAN) + (f";{BOLD}" if span.topic else "")


def _highlighted(text: str, spans: Sequence[Entity | Term], screen: Screen) -> str:
    """Brackets mark the outermost spans, and double ones topics, so that nothing is lost without colour."""
    parts: list[str] = []
    done = 0
    for span in spans:
        if span.start >= done:
            marks = 2 if isinstance(span, Entity) and span.topic else 1
            marked = "[" * marks + printable(span.text) + "]" * marks
            parts += printable(text[done : span.start]), screen.styled(marked, _style(span))
            done = span.end
    return ("".join(parts) + printable(text[done:])).rstrip()


def _reasons(entity: Entity) -> Iterator[str]:
    for concept in entity.concepts:
        yield f"{concept.name} ({concept.id})"
        yield from (f"  {reason}" for reason in (concept.explanation.reasons if concept.explanation else ()))
    yield from topic_reasons(entity)


def _lines(result: Result, screen: Screen) -> Iterator[str]:
    yield screen.styled(one_line(str(result.id)), BOLD)
    if not isinstance(result, Document):
        yield _highlighted(result.text, result.terms, screen) + "\n"
        return
    yield _highlighted(result.text, result.entities, screen)
    asks = f"Asks: {', '.join(result.asks)}\n" if result.asks else ""
    yield f"\n{topic_line(result.entities)}\n{asks}"
    rows = [(cells, _style(entity)) for entity in result.entities for cells in concept_rows(entity)]
    if rows:
        yield table(HEADER, [cells for cells, _ in rows], screen, [style for _, style in rows])
    for entity in result.entities:
        if entity.topic_features is not None:
            yield screen.styled(one_line(entity.text), _style(entity))
            yield "".join(f"  {printable(line)}\n" for line in _reasons(entity))


def encode(results: Sequence[Result], screen: Screen) -> bytes:
    return "".join([line + "\n" for result in results for line in _lines(result, screen)]).encode()
