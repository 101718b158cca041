"""Reads what annotators marked: a table of sentence, worker and words, or the pico-crowd layout."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kbgraph.classifier.corpora.corpus import read_text
from kbgraph.classifier.corpora.examples import Span
from kbgraph.common.errors import InputError
from kbgraph.common.normalise import fold
from kbgraph.common.tables import Sheet, read_sheets

WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f]|['’](?=[^\W_]))*")
"""What an annotator can mark."""

_HEADINGS = {
    "sentence": "sentence sentencetext text",
    "worker": "worker workerid annotator annotatorid rater raterid contributorid participantid",
    "words": "words markedwords marked selectedwords medicalwords terms answer",
    "status": "assignmentstatus",
}
_COLUMNS = {heading: column for column, headings in _HEADINGS.items() for heading in headings.split()}
_NEEDED = "sentence", "worker", "words"
_MARKED = re.compile(rf"({WORD.pattern})(?:#(\d{{1,6}})\b)?")
_NOTHING = ("none", "na", "n/a", "null", "nan")
_LONGEST_SENTENCE = 20_000


@dataclass(frozen=True, slots=True)
class Answer:
    """`marked` counts along the sentence's `words`."""

    sentence: str
    worker: str
    marked: frozenset[int]


def words(sentence: str) -> list[Span]:
    return [match.span() for match in WORD.finditer(sentence)]


def _key(word: str) -> str:
    return fold(word).removesuffix("'s")


def word_keys(sentence: str) -> tuple[str, ...]:
    """Equal for two copies of a sentence that differ in case, spacing or punctuation."""
    return tuple(map(_key, WORD.findall(sentence)))


def answer_names(sentence: str) -> list[str]:
    """How an answer names each word alone: `pain#2` is the second "pain"."""
    keys = word_keys(sentence)
    return [
        f"{word}#{keys[: at + 1].count(keys[at])}" if keys.count(keys[at]) > 1 else word
        for at, word in enumerate(WORD.findall(sentence))
    ]


def _marked(place: str, keys: tuple[str, ...], cell: str) -> Iterator[int]:
    """A phrase is marked wherever it stands whole. Failing that, each of its words is."""
    if cell.strip().lower() in _NOTHING and _key(cell.strip()) not in keys:
        return
    for phrase in re.split(r"[|;,\r\n]", cell):
        named = _MARKED.findall(phrase)
        wanted = tuple(_key(word) for word, _ in named)
        starts = [at for at in range(len(keys)) if wanted and keys[at : at + len(wanted)] == wanted]
        if starts and not any(number for _, number in named):
            yield from (start + step for start in starts for step in range(len(wanted)))
            continue
        for (word, number), key in zip(named, wanted, strict=True):
            places = [at for at, other in enumerate(keys) if other == key]
            if not (places := places[int(number) - 1 : int(number)] if number else places):
                written = f"{word[:40]}#{number}" if number else word[:40]
                raise InputError(f"{place}: the marked word {written!r} is not in its sentence.")
            yield from places


def _columns(header: list[str]) -> list[str | None]:
    """Crowd platforms put `Input.` and `Answer.` before the names that they were given."""
    names = (re.sub(r"^(input|answer)\.|[\W_]", "", cell.strip().lower()) for cell in header)
    return [_COLUMNS.get(name) for name in names]


def _sheet_answers(path: Path, sheet: Sheet) -> Iterator[Answer]:
    columns = _columns(sheet.header)
    for column in _NEEDED:
        if columns.count(column) != 1:
            count = "no" if column not in columns else "more than one"
            raise InputError(f"{path} has {count} {column} column. Head three columns sentence, worker and words.")
    for line, cells in sheet.rows:
        place, row = f"{path}, line {line}", dict(zip(columns, map(str.strip, cells), strict=False))
        if any(map(str.strip, cells[len(columns) :])):
            raise InputError(f"{place}: there are more cells than the header has. Quote a cell that holds a separator.")
        if row.get("status", "").lower() == "rejected":
            continue
        if empty := [column for column in ("sentence", "worker") if not row.get(column)]:
            raise InputError(f"{place}: the {empty[0]} is missing.")
        # The apostrophe only kept a spreadsheet from running the cell.
        sentence = re.sub(r"^'(?=[=+\-@])", "", row["sentence"])
        if len(sentence) > _LONGEST_SENTENCE:
            raise InputError(f"{place}: the sentence is over the limit of {_LONGEST_SENTENCE:,} characters.")
        marked = frozenset(_marked(place, word_keys(sentence), row.get("words", "")))
        yield Answer(sentence, row["worker"].casefold(), marked)


def _table(path: Path) -> Iterator[Answer]:
    with path.open("rb") as file:
        sheets = list(read_sheets(file, str(path), lambda cells: len(set(_columns(cells)) - {None}), trim=True))
        for sheet in [sheet for sheet in sheets if sheet.score] or sheets:
            yield from _sheet_answers(path, sheet)


def _json_object(path: Path) -> dict[str, Any]:
    if not path.exists():
        raise InputError(f"There is no {path}. In the pico-crowd layout it holds the sentences, by id.")
    try:
        return {**json.loads(read_text(path))}
    except (ValueError, RecursionError, TypeError) as error:
        raise InputError(f"{path}, line {getattr(error, 'lineno', 1)}: this is not a JSON object.") from None


def _pico(path: Path) -> Iterator[Answer]:
    sentences = _json_object(path.with_name("sentences.json"))
    for id_, entry in _json_object(path).items():
        place, sentence = f"{path}, sentence {id_[:40]!r}", sentences.get(id_)
        if not isinstance(sentence, str):
            raise InputError(f"{place}: sentences.json does not have it.")
        token_of = [at for at, token in enumerate(sentence.split()) for _ in WORD.finditer(token)]
        try:
            for worker, flags in zip(entry["wids"], entry["annotations"], strict=True):
                if len(flags) != (size := len(sentence.split())) or not set(flags) <= {0, 1}:
                    raise InputError(f"{place}: worker {worker} must give a 0 or 1 for each of its {size} tokens.")
                yield Answer(sentence, str(worker), frozenset(at for at, token in enumerate(token_of) if flags[token]))
        except (KeyError, TypeError, ValueError):
            raise InputError(f"{place}: expected `wids`, and a list in `annotations` for each of them.") from None


def _files(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.exists():
            raise InputError(f"There is no file {path}. Check the path.")
        if not path.is_dir():
            yield path
        elif tasks := sorted(file.name for file in path.glob("*_crowd.json")):
            raise InputError(f"{path} holds separate tasks. Give one of its files: {', '.join(tasks)}.")
        else:
            yield from sorted(file for file in path.glob("[!.~]*") if file.suffix.lower() in (".csv", ".tsv", ".xlsx"))


def read_answers(paths: Sequence[Path]) -> list[Answer]:
    """Of files, or of the tables in folders."""
    answers = [one for file in _files(paths) for one in (_pico if file.suffix.lower() == ".json" else _table)(file)]
    if not answers:
        raise InputError(f"{paths[0]} holds no answer. Give a table with the columns sentence, worker and words.")
    if not any(answer.marked for answer in answers):
        raise InputError(f"{paths[0]} has one class only: nobody marked any word.")
    return answers
