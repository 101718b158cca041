"""The model-written sentences in `labels/`: descriptions of problems, senses of ambiguous forms, and assertions.

A mention stands in brackets, with its flags after a bar: `no [ringing in my ears|n] so far`. Words in braces only look
like a mention. `docs/labels.md` has the formats.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from kbgraph.classifier.corpora.examples import NO_MENTION, Example
from kbgraph.classifier.corpora.stand_off import LABELS, flagged

_MARK = re.compile(r"\[([^\[\]|]+)(?:\|([nhot]*))?\]|\{([^{}]+)\}")


@dataclass(frozen=True, slots=True)
class Described:
    """A concept, by name, with phrases and sentences that tell it and near misses that tell nothing."""

    name: str
    phrases: list[str] = field(default_factory=list)
    sentences: list[Example] = field(default_factory=list)
    near_misses: list[Example] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class WrittenSense:
    """One sense of a form. `name` is a concept's name or, for a sense that is no concept, a gloss."""

    form: str
    name: str
    is_concept: bool
    frequency: int  # in patients' writing, from 1 (rare) to 5 (usual)
    clues: str
    sentences: list[Example] = field(default_factory=list)


def sentence(line: str, name: str = "") -> Example:
    """`name` is the concept of its mentions. The example's `spans` are its topics."""
    text, marks, topics, done = "", [], [], 0
    for match in _MARK.finditer(line):
        text += line[done : match.start()]
        words, flags = match[1] or match[3], match[2] or ""
        mark = flagged(len(text), len(text) + len(words), flags, name=name)
        marks.append(mark if match[1] else replace(mark, label=NO_MENTION))
        topics += [(mark.start, mark.end)] if "t" in flags else []
        text, done = text + words, match.end()
    text += line[done:]
    return Example(text, text, tuple(topics), tuple(marks), is_complete=False)


def _lines(path: Path) -> Iterator[str]:
    return filter(None, map(str.strip, path.read_text(encoding="utf-8").splitlines()))


def read_sentences(path: Path) -> list[Example]:
    return [sentence(line.replace("\\n", "\n")) for line in _lines(path)]


def read_descriptions(path: Path = LABELS / "descriptions.txt") -> list[Described]:
    concepts: list[Described] = []
    for line in _lines(path):
        if line.startswith("# "):
            concepts.append(Described(line[2:]))
        elif line.startswith("~ "):
            concepts[-1].phrases.extend(filter(None, map(str.strip, line[2:].split(";"))))
        elif line.startswith("- "):
            concepts[-1].near_misses.append(sentence(line[2:]))
        else:
            concepts[-1].sentences.append(sentence(line, concepts[-1].name))
    return concepts


def read_senses(path: Path = LABELS / "senses.txt") -> list[WrittenSense]:
    senses: list[WrittenSense] = []
    form = ""
    for line in _lines(path):
        if line.startswith("# "):
            form = line[2:]
        elif line.startswith(("= ", "- ")):
            name, frequency, clues = line[2:].split(" | ")
            senses.append(WrittenSense(form, name, line[0] == "=", int(frequency), clues))
        else:
            senses[-1].sentences.append(sentence(line, senses[-1].name if senses[-1].is_concept else ""))
    return senses
