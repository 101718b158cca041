"""brat's stand-off format: a .txt file and an .ann file for each document."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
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
_TOPIC = re.compile(r"[AM]\S+\s+(?i:topic) (\S+)(?: (?i:true|yes))?")
_TOPIC_DECLARED = re.compile(r"(?im)^topic\s+Arg:")


@dataclass(frozen=True, slots=True)
class _Document:
    """`topics` are those of `marks` that have the attribute Topic."""

    path: Path
    text: str
    marks: list[Mark]
    topics: list[Mark]


def _fragments(place: str, text: str, span: re.Match[str]) -> list[Mark]:
    """brat cuts a mention at a line end. Fragments that have only white space between them are one span again."""
    pieces: list[Mark] = []
    for start, end in (map(int, fragment.split()) for fragment in span[3].split(";")):
        joins = pieces and text[pieces[-1].end : start].isspace()
        pieces.append(Mark(pieces.pop().start if joins else start, end, span[2]))
    return [checked_mark(place, text, one, span[4] if len(pieces) == 1 else None) for one in pieces]


def _annotated(path: Path, text: str) -> _Document:
    spans: dict[str, list[Mark]] = {}
    notes: dict[str, str] = {}
    ids: dict[str, tuple[str, ...]] = {}
    topics: set[str] = set()
    for place, line in numbered_lines(path):
        if span := _SPAN.fullmatch(line := line.strip()):
            spans[span[1]] = _fragments(place, text, span)
        elif note := _NOTE.fullmatch(line):
            notes[note[1]] = note[2]
        elif reference := _REFERENCE.fullmatch(line):
            ids[reference[1]] = (*ids.get(reference[1], ()), reference[2])
        elif topic := _TOPIC.fullmatch(line):
            topics.add(topic[1])
        elif line and not re.match(r"([AMERN#]\d+|\*)\s", line):
            raise InputError(f"{place}: expected a brat line such as `T1<tab>Disease 3 9<tab>asthma`.")
    marks = [(key, replace(one, ids=ids.get(key, ()), note=notes.get(key, ""))) for key in spans for one in spans[key]]
    return _Document(path, text, [mark for _, mark in marks], [mark for key, mark in marks if key in topics])


def _document(path: Path) -> _Document:
    text_path, marks_path = path.with_suffix(".txt"), path.with_suffix(".ann")
    if not text_path.exists():
        raise InputError(f"{marks_path} has no {text_path.name} beside it. brat keeps the text there.")
    text = read_text(text_path)
    try:
        return _annotated(marks_path, text)
    except InputError:
        if "\r\n" not in text:
            raise
        # A checkout on Windows lengthens the lines after they were annotated.
        return _annotated(marks_path, text.replace("\r\n", "\n"))


def _folders_with_topics(documents: Sequence[_Document]) -> set[Path]:
    """The folders that use or declare the attribute Topic. In those, a span without it is not a topic."""
    configurations = {one.path.with_name("annotation.conf") for one in documents}
    declaring = {path.parent for path in configurations if path.is_file() and _TOPIC_DECLARED.search(read_text(path))}
    return declaring | {one.path.parent for one in documents if one.topics}


def read_all(paths: Sequence[Path], task: Task | None) -> list[Corpus]:
    """A corpus for each document. They are read together, as one document may happen to have no topic."""
    documents = list(map(_document, paths))
    with_topics = _folders_with_topics(documents) if task == Task.TOPICS else set()
    corpora = []
    for one in documents:
        misspelt = bool(one.marks) and all(mark.label in SPELLING_LABELS for mark in one.marks)
        chosen = choose_task(one.path, task, Task.SPELLING if misspelt else Task.TERMS, *_TASKS)
        marks = one.topics if one.path.parent in with_topics else one.marks
        corpora.append(Corpus(one.path, chosen, [example(one.path, one.path.stem, one.text, marks)]))
    return corpora


def read(path: Path, task: Task | None) -> Corpus:
    return read_all([path], task)[0]
