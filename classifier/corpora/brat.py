"""brat's stand-off format: a .txt file and an .ann file for each document."""

import re
from dataclasses import replace
from pathlib import Path

from kbgraph.classifier.corpora.corpus import Corpus, checked_mark, choose_task, example, numbered_lines, read_text
from kbgraph.classifier.corpora.examples import Mark
from kbgraph.classifier.corpora.tasks import Task
from kbgraph.common.errors import InputError

SPELLING_LABELS = ("Misspelling", "RealWord", "ToSplit", "ToMerge", "Punctuation", "Grammatical")
"""The kinds of error in NLM's spelling corpus."""

_TASKS = Task.TERMS, Task.TOPICS, Task.LINKING, Task.SPELLING
_SPAN = re.compile(r"(T\S+)\s+(\S+) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)(?:\s+(.*))?")
_NOTE = re.compile(r"#\S*\s+AnnotatorNotes (\S+)\s+(.*)")
_REFERENCE = re.compile(r"N\S+\s+\S+ (\S+) (\S+)(?:\s.*)?")


def _marks(path: Path, text: str) -> list[Mark]:
    spans: dict[str, list[Mark]] = {}
    notes: dict[str, str] = {}
    ids: dict[str, tuple[str, ...]] = {}
    for place, line in numbered_lines(path):
        if span := _SPAN.fullmatch(line := line.strip()):
            pieces = [Mark(int(a), int(b), span[2]) for a, b in map(str.split, span[3].split(";"))]
            spans[span[1]] = [checked_mark(place, text, one, span[4] if len(pieces) == 1 else None) for one in pieces]
        elif note := _NOTE.fullmatch(line):
            notes[note[1]] = note[2]
        elif reference := _REFERENCE.fullmatch(line):
            ids[reference[1]] = (*ids.get(reference[1], ()), reference[2])
        elif line and not re.match(r"([AMERN#]\d+|\*)\s", line):
            raise InputError(f"{place}: expected a brat line such as `T1<tab>Disease 3 9<tab>asthma`.")
    return [replace(one, ids=ids.get(key, ()), note=notes.get(key, "")) for key in spans for one in spans[key]]


def read(path: Path, task: Task | None) -> Corpus:
    text_path, marks_path = path.with_suffix(".txt"), path.with_suffix(".ann")
    if not text_path.exists():
        raise InputError(f"{marks_path} has no {text_path.name} beside it. brat keeps the text there.")
    text = read_text(text_path)
    try:
        marks = _marks(marks_path, text)
    except InputError:
        if "\r\n" not in text:
            raise
        # A checkout on Windows lengthens the lines after they were annotated.
        marks = _marks(marks_path, text := text.replace("\r\n", "\n"))
    misspelt = bool(marks) and all(mark.label in SPELLING_LABELS for mark in marks)
    chosen = choose_task(path, task, Task.SPELLING if misspelt else Task.TERMS, *_TASKS)
    return Corpus(path, chosen, [example(marks_path, path.stem, text, marks)])
