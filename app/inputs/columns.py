"""Which column of a table, or field of a record, holds the text, and which the id."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kbgraph.common.errors import InputError

_TEXT_HEADINGS = frozenset(tomllib.loads(Path(__file__).with_name("headings.toml").read_text("utf-8"))["text"])
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W_]")
_NAME = re.compile(r"[^\W\d][\w.#-]{0,39}|[A-Z][\w.]{1,19}( [A-Z(#][\w.)]{0,19}){1,2}")
"""One identifier, or up to three capitalised words: what a heading usually is, and a post hardly ever."""
_LONGEST_HEADING = 60
"""In characters. A longer cell is a sentence, and is a heading only if the user names it exactly."""
_LONGEST_ID_HEADING = 3
"""In words, as in "forum post id"."""
_MOST_LISTED = 20


def _words(heading: str) -> list[str]:
    return _WORD.findall(heading) if len(heading) <= _LONGEST_HEADING else []


def _key(heading: str) -> str:
    return "".join(_words(heading)).casefold()


def _named(headings: Sequence[str], name: str) -> list[int]:
    """The places of a heading as it is written, or else in any letter case, spacing and punctuation."""
    key = _key(name)
    exact = [place for place, heading in enumerate(headings) if heading == name]
    return exact or [place for place, heading in enumerate(headings) if key and _key(heading) == key]


def _listed(headings: Sequence[str]) -> str:
    shown = [repr(heading.strip()[:_LONGEST_HEADING]) for heading in headings if heading.strip()]
    return ", ".join(shown[:_MOST_LISTED]) + (", ..." if len(shown) > _MOST_LISTED else "")


def are_names(cells: Sequence[str]) -> bool:
    """Whether a row plainly holds headings, and not data."""
    names = [cell.strip() for cell in cells if cell.strip()]
    return len(names) > 1 and all(map(_NAME.fullmatch, names))


def _among(headings: Sequence[str]) -> str:
    """A table may have no header. Its first row is then someone's text, which no message may quote."""
    return f" among {_listed(headings)}" if are_names(headings) else ""


class ColumnError(InputError):
    """The text's or the id's column cannot be told."""


class NoTextError(ColumnError):
    """No column is known to hold text."""


@dataclass(frozen=True, slots=True)
class Columns:
    """The headings that the user named. Where one is None, it is looked for among the usual ones.

    With `wants_others`, each text comes with its `Origin`, which holds the other columns. A table must have `kept`.
    """

    text: str | None = None
    id: str | None = None
    wants_id: bool = True
    wants_others: bool = False
    kept: tuple[str, ...] = ()

    def score(self, cells: list[str]) -> int:
        """How many of the two columns a row would name, if it were the header. An id alone counts for nothing."""
        return 1 + bool(self._ids(cells)) if self._texts(cells) else 0

    def missing(self, headings: Sequence[str], noun: str = "column") -> NoTextError:
        name = self.text or "text"
        return NoTextError(f"There is no {noun} {name!r}{_among(headings)}. Name the text's with --column.")

    def find(self, headings: Sequence[str], noun: str = "column") -> tuple[int, int | None]:
        """The places of the text and of the id, if there is one. Raises `ColumnError` where either is in doubt."""
        texts = self._texts(headings)
        if not texts:
            raise self.missing(headings, noun)
        ids = self._ids(headings) if self.wants_id else []
        if self.id and not ids:
            raise ColumnError(f"There is no {noun} {self.id!r}{_among(headings)}. Check --id-column.")
        for places, what, option in (texts, "text", "--column"), (ids, "id", "--id-column"):
            if len(places) > 1:
                rivals = _listed([headings[place] for place in places])
                raise ColumnError(f"Any of {rivals} may hold the {what}. Name one with {option}.")
        return texts[0], ids[0] if ids else None

    def others(self, headings: Sequence[str], text: int, id_: int | None) -> dict[str, int]:
        """The places of the other columns that are wanted, by name. A blank or repeated heading gets its number."""
        places: dict[str, int] = {}
        for place, heading in enumerate(map(str.strip, headings) if self.wants_others else ()):
            if place not in (text, id_) or heading in self.kept:
                places[heading if heading and heading not in places else f"{heading or 'column'} {place + 1}"] = place
        if missing := [name for name in self.kept if name not in places]:
            raise ColumnError(f"There is no column {missing[0]!r}{_among(headings)}. Check --keep.")
        return places

    def _texts(self, headings: Sequence[str]) -> list[int]:
        if self.text:
            return _named(headings, self.text)
        return _named(headings, "text") or [
            place for place, heading in enumerate(headings) if _key(heading).removesuffix("text") in _TEXT_HEADINGS
        ]

    def _ids(self, headings: Sequence[str]) -> list[int]:
        if self.id:
            return _named(headings, self.id)
        return _named(headings, "id") or [
            place
            for place, words in enumerate(map(_words, headings))
            if 0 < len(words) <= _LONGEST_ID_HEADING and words[-1].lower() == "id"
        ]
