"""What the readers share: the corpus, and the checks that every span must pass."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kbgraph.classifier.corpora.examples import Example, Mark
from kbgraph.classifier.corpora.tasks import Task
from kbgraph.common.decoding import open_text, readable
from kbgraph.common.errors import InputError
from kbgraph.common.normalise import name_key

Place = str | Path


@dataclass(frozen=True, slots=True)
class Corpus:
    path: Path
    task: Task
    examples: Sequence[Example]
    model_labelled: bool = False


def read_text(path: Path) -> str:
    """No newline is translated, so offsets are true to the file."""
    with path.open("rb") as file:
        lines = open_text(file).readlines()
    for number, line in enumerate(lines, 1):
        try:
            readable(line)
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    return "".join(lines)


def numbered_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line's place, for a message, and the line without its end."""
    lines = read_text(path).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return ((f"{path}, line {number}", line) for number, line in enumerate(lines, 1))


def checked_mark(place: Place, text: str, mark: Mark, written: str | None = None) -> Mark:
    """`written` is what the file says stands at the offsets. Corpora differ from their texts in punctuation."""
    start, end = mark.start, mark.end
    if start >= end:
        raise InputError(f"{place}: the span {start} to {end} is empty or runs backwards.")
    if start < 0 or end > len(text):
        raise InputError(f"{place}: the span {start} to {end} lies outside the text of {len(text)} characters.")
    if written is not None and name_key(written) != name_key(text[start:end]):
        raise InputError(f"{place}: the span {start} to {end} does not hold the words given for it. Mend the offsets.")
    return mark


def example(place: Place, id_: str, text: str, marks: Iterable[Mark]) -> Example:
    checked = tuple(checked_mark(place, text, mark) for mark in marks)
    return Example(id_, text, tuple(dict.fromkeys((mark.start, mark.end) for mark in checked)), checked)


def choose_task(path: Path, asked: Task | None, *possible: Task) -> Task:
    """The first of `possible` is the format's default."""
    if asked not in (None, *possible):
        raise InputError(f"{path} has labels for {' or '.join(dict.fromkeys(possible))}, and none for {asked}.")
    return asked or possible[0]
