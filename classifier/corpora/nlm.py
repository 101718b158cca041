"""The National Library of Medicine's question corpora, as their authors publish them."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from xml.etree import ElementTree

from kbgraph.classifier.corpora.corpus import Corpus, choose_task, example
from kbgraph.classifier.corpora.examples import Example, Mark
from kbgraph.classifier.corpora.stand_off import model_labelled
from kbgraph.classifier.corpora.tasks import Task
from kbgraph.common.errors import InputError
from kbgraph.common.normalise import name_key
from kbgraph.common.tables import read_sheets

Row = dict[str, str]

_HEADINGS = {
    name_key(heading): heading
    for heading in ("File", "CHQ", "Question", "Focus (Drug)", "q_id", "NLM Question", "Question Focus")
}


def _line_of(content: bytes, id_: str) -> int:
    return content.count(b"\n", 0, max(content.find(f'docID="{id_}"'.encode()), 0)) + 1


def read_gard(path: Path, task: Task | None) -> Corpus:
    content, examples = path.read_bytes(), []
    try:
        requests = ElementTree.fromstring(content).iter("Request")
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path} is not well-formed XML: {error}.") from None
    for number, request in enumerate(requests, 1):
        id_, text = request.get("docID", str(number)), request.findtext("Text")
        try:
            places = [(int(focus.attrib["start"]), int(focus.attrib["len"])) for focus in request.iter("Focus")]
            if text is None:
                raise InputError(f"request {id_} has no Text.")
            examples.append(example(f"request {id_}", id_, text, [Mark(at, at + size) for at, size in places]))
        except (InputError, KeyError, ValueError) as error:
            cause = error if isinstance(error, InputError) else "a Focus needs a whole `start` and `len`."
            raise InputError(f"{path}, line {_line_of(content, id_)}: {cause}") from None
    return Corpus(path, choose_task(path, task, Task.TOPICS), examples)


def _by_focus(path: Path, questions: dict[str, tuple[str, list[str]]]) -> Iterator[Example]:
    """Only a question whose focus strings all occur as written can be scored."""
    for id_, (text, strings) in questions.items():
        found = [re.search(re.escape(string), text, re.IGNORECASE) for string in map(str.strip, strings) if string]
        if found and all(found):
            yield example(path, id_, text, [Mark(*match.span()) for match in found if match])


def _columns(cells: list[str]) -> list[str]:
    return [_HEADINGS.get(name_key(cell), "") for cell in cells]


def _table_rows(path: Path) -> list[Row]:
    rows = []
    with path.open("rb") as file:
        for sheet in read_sheets(file, str(path), lambda cells: sum(map(bool, _columns(cells)))):
            columns = _columns(sheet.header)
            for line, cells in sheet.rows:
                if sheet.score and any(map(str.strip, cells[len(columns) :])):
                    raise InputError(f"{path}, line {line}: there are more cells than the header has.")
                rows.append(dict(zip_longest(columns, cells[: len(columns)], fillvalue="")))
    return rows


def read_table(path: Path, task: Task | None) -> Corpus:
    rows = _table_rows(path)
    columns = set(rows[0] if rows else ())
    if {"File", "CHQ"} <= columns:
        chosen = choose_task(path, task, Task.TOPICS, Task.TERMS, Task.LINKING, Task.CONTEXT)
        return model_labelled(path, chosen, "meqsum", {row["File"].strip(): row["CHQ"] for row in rows})
    if {"Question", "Focus (Drug)"} <= columns:
        # A question is listed once for each of its answers.
        questions = {row["Question"]: (row["Question"], [row["Focus (Drug)"]]) for row in rows}
    elif {"q_id", "NLM Question", "Question Focus"} <= columns:
        questions = {row["q_id"].strip(): (row["NLM Question"], row["Question Focus"].split(";")) for row in rows}
    elif {"q_id", "NLM Question"} <= columns:
        texts = {row["q_id"].strip(): row["NLM Question"] for row in rows}
        return model_labelled(
            path, choose_task(path, task, Task.TOPICS, Task.LINKING, Task.CONTEXT), "mediqa2021-test", texts
        )
    else:
        raise InputError(f"{path} has not the columns of MeQSum, MEDIQA 2021 or MedicationQA. Give your own as JSONL.")
    return Corpus(path, choose_task(path, task, Task.TOPICS), list(_by_focus(path, questions)))
