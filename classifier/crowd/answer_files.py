"""Reads annotators' answers from tables of sentence, worker and words, or from the pico-crowd layout."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from kbgraph.classifier.corpora.corpus import read_text
from kbgraph.classifier.crowd import WORD_LISTS
from kbgraph.classifier.crowd.answers import WORD, Answer, marked_words, phrases, word_keys
from kbgraph.common.errors import InputError
from kbgraph.common.tables import Sheet, read_sheets, stored_value

_COLUMNS = {heading: column for column, headings in WORD_LISTS["headings"].items() for heading in headings.split()}
_NEEDED = "sentence", "worker", "words"
_TABLES = ".csv", ".tsv", ".xlsx", ".txt"
_LONGEST_SENTENCE = 20_000
"""In characters. Finding a marked phrase takes time in proportion to the sentence."""
_COPY_NUMBER = re.compile(r" ?\((\d+)\)$")
"""What a browser adds to a file's name when the same page is saved again."""


def _columns(header: list[str]) -> list[str | None]:
    """Crowd platforms put `Input.` and `Answer.` before the names that they were given."""
    names = (re.sub(r"^(input|answer)\.|[\W_]", "", cell.strip().lower()) for cell in header)
    return [_COLUMNS.get(name) for name in names]


def _score(cells: list[str]) -> int:
    return len(set(_columns(cells)) - {None})


def _rows(path: Path, sheet: Sheet) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place, for a message, and its cells by column."""
    columns = _columns(sheet.header)
    for column in _NEEDED:
        if columns.count(column) != 1:
            count = "no" if column not in columns else "more than one"
            advice = "Head three columns sentence, worker and words"
            raise InputError(f"{path} has {count} {column} column. {advice}.{sheet.doubt}")
    for line, cells in sheet.rows:
        place = f"{path}, sheet {sheet.title}, row {line}" if sheet.title else f"{path}, line {line}"
        if not sheet.title and any(map(str.strip, cells[len(columns) :])):
            raise InputError(f"{place}: there are more cells than the header has. Quote a cell that holds a separator.")
        try:
            row = {column: stored_value(cell).strip() for column, cell in zip(columns, cells, strict=False) if column}
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        if row.get("status", "").lower() != "rejected":
            yield place, dict.fromkeys(_NEEDED, "") | row


def _answer(place: str, row: dict[str, str]) -> Answer:
    if empty := [column for column in ("sentence", "worker") if not row[column]]:
        raise InputError(f"{place}: the {empty[0]} is missing.")
    # The apostrophe only kept a spreadsheet from running the cell.
    sentence = re.sub(r"^'(?=[=+\-@])", "", row["sentence"])
    if len(sentence) > _LONGEST_SENTENCE:
        raise InputError(f"{place}: the sentence is over the limit of {_LONGEST_SENTENCE:,} characters.")
    return Answer(sentence, row["worker"].casefold(), marked_words(place, sentence, row["words"]))


def _joined(answers: Iterable[Answer]) -> Iterable[Answer]:
    """Adds up a worker's rows for each sentence. A row that marks nothing withdraws the earlier ones."""
    joined: dict[tuple[tuple[str, ...], str], Answer] = {}
    for answer in answers:
        earlier = joined.get(key := (word_keys(answer.sentence), answer.worker), answer)
        joined[key] = replace(earlier, marked=answer.marked and earlier.marked | answer.marked)
    return joined.values()


def _sheet_answers(path: Path, sheet: Sheet) -> Iterable[Answer]:
    rows = list(_rows(path, sheet))
    if not any(row["worker"] or row["words"] for _, row in rows):
        return []  # A blank table, as `votes --batches` writes it.
    answers = [_answer(place, row) for place, row in rows]
    has_a_row_for_each_phrase = all(len(phrases(row["words"])) <= 1 for _, row in rows)
    return _joined(answers) if has_a_row_for_each_phrase else answers


def _table(path: Path) -> Iterator[Answer]:
    with path.open("rb") as file:
        sheets = list(read_sheets(file, str(path), _score, trim=True))
        for sheet in [sheet for sheet in sheets if sheet.score or sheet.doubt] or sheets:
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


def _is_table(file: Path) -> bool:
    """A .txt file may be a tab-separated export, or only notes."""
    if file.suffix.lower() != ".txt":
        return file.suffix.lower() in _TABLES
    with file.open("rb") as stream:
        return any(sheet.score > 1 for sheet in read_sheets(stream, str(file), _score))


def _files(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.exists():
            raise InputError(f"There is no file {path}. Check the path.")
        if not path.is_dir():
            yield path
        elif tasks := sorted(file.name for file in path.glob("*_crowd.json")):
            raise InputError(f"{path} holds separate tasks. Give one of its files: {', '.join(tasks)}.")
        else:
            tables = filter(_is_table, path.glob("[!.~]*"))
            yield from sorted(tables, key=lambda file: (file.stat().st_mtime_ns, file.name))


def _copies_last(files: Iterable[Path]) -> list[Path]:
    """Puts "a (1).csv" after "a.csv". It was saved later, though it sorts first and copying may change its date."""
    copies: dict[Path, list[tuple[int, Path]]] = {}
    for file in files:
        number = _COPY_NUMBER.search(file.stem)
        original = file.with_name(_COPY_NUMBER.sub("", file.stem) + file.suffix)
        copies.setdefault(original, []).append((int(number[1]) if number else 0, file))
    return [file for of_original in copies.values() for _, file in sorted(of_original)]


def read_answers(paths: Sequence[Path]) -> list[Answer]:
    """The answers in files, in the order given, and in the tables of folders, from the oldest to the newest."""
    files = _copies_last(_files(paths))
    answers = [one for file in files for one in (_pico if file.suffix.lower() == ".json" else _table)(file)]
    if not answers:
        raise InputError(f"{paths[0]} holds no answer. Give a table with the columns sentence, worker and words.")
    if not any(answer.marked for answer in answers):
        raise InputError(f"{paths[0]} has one class only: nobody marked any word.")
    return answers
