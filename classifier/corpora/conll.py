"""CoNLL columns: a token a line with its label last, and an empty line after each sentence."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from kbgraph.classifier.corpora.corpus import Corpus, choose_task, example, numbered_lines
from kbgraph.classifier.corpora.examples import Example, Mark
from kbgraph.classifier.corpora.tasks import Task
from kbgraph.common.errors import InputError

_LABEL = re.compile(r"([BIESLU])(?:[-_](.+))?|O", re.IGNORECASE)

Row = tuple[str, str, str]
"""A token, where it stands in its span (B, I, O and so on), and the span's label."""


def _sentences(path: Path) -> Iterator[list[Row]]:
    rows: list[Row] = []
    for place, line in numbered_lines(path):
        columns = line.split()
        label = _LABEL.fullmatch(columns[-1]) if len(columns) > 1 else None
        if not columns or columns[0] == "-DOCSTART-":
            if rows:
                yield rows
            rows = []
        elif label:
            rows.append((columns[0], (label[1] or "O").upper(), label[2] or ""))
        elif rows or not line.startswith("#"):
            raise InputError(f"{place}: expected a CoNLL line: a token, then a label such as O, B-Drug or I-Drug.")
    if rows:
        yield rows


def _example(path: Path, number: int, rows: list[Row]) -> Example:
    marks: list[Mark] = []
    start, is_open = 0, False
    for token, position, label in rows:
        end = start + len(token)
        if position in "IEL" and is_open and marks[-1].label == label:
            marks[-1] = replace(marks[-1], end=end)
        elif position != "O":
            marks.append(Mark(start, end, label))
        start, is_open = end + 1, position in "BI"
    return example(path, f"{path.stem}:{number}", " ".join(token for token, _, _ in rows), marks)


def read(path: Path, task: Task | None) -> Corpus:
    examples = [_example(path, number, rows) for number, rows in enumerate(_sentences(path), 1)]
    return Corpus(path, choose_task(path, task, Task.TERMS, Task.TOPICS), examples)
