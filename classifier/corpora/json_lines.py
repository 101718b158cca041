"""JSON Lines: a `text` with its `topics` or `terms`, what `link` and `tag` print, and the BEAR corpus."""

import json
from pathlib import Path
from typing import Any

from kbgraph.classifier.corpora import mention_lines
from kbgraph.classifier.corpora.corpus import Corpus, checked_mark, choose_task, example, numbered_lines
from kbgraph.classifier.corpora.examples import Example, Mark
from kbgraph.classifier.corpora.tasks import Task
from kbgraph.common.errors import InputError

_BEAR_MEDICAL = ("medC", "treat_", "diag", "pathogen", "biochem_")
_SHAPE = '{"text": "Is asthma inherited?", "terms": [{"start": 3, "end": 9}]}, or "topics" for "terms"'


def _fields(record: Any) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in record.items()}


def _in_our_form(record: dict[str, Any]) -> dict[str, Any]:
    if "doc_text" in record:
        medical = [one for one in dict(record["entities"]).values() if one["tag"].startswith(_BEAR_MEDICAL)]
        terms = [[one["begin"], one["end"], one["tag"]] for one in medical]
        return {"id": record["doc_id"], "text": record["doc_text"], "terms": terms}
    if "topics" not in record and any("topic" in entity for entity in record.get("entities", ())):
        return {**record, "topics": [entity for entity in record["entities"] if entity["topic"]]}
    return {"topics": [], **record} if record.get("entities") == [] else record


def _mark(place: str, text: str, span: Any) -> Mark:
    fields = dict(zip(("start", "end", "label"), span, strict=False)) if isinstance(span, list) else _fields(span)
    start, end = (int(str(fields[name]).removesuffix(".0")) for name in ("start", "end"))
    return checked_mark(place, text, Mark(start, end, str(fields.get("label", ""))), fields.get("text"))


def _task(path: Path, asked: Task | None, record: dict[str, Any]) -> Task:
    spans = [one for one in (Task.TOPICS, Task.TERMS) if one in record]
    if len(spans) > 1 and asked is None:
        raise InputError(f"{path} has both topics and terms. Choose one with --task.")
    present = spans + mention_lines.tasks_of(record)
    return choose_task(path, asked, present[0], *present)


def read(path: Path, task: Task | None) -> Corpus:
    examples: list[Example] = []
    for number, (place, line) in enumerate(numbered_lines(path), 1):
        if not line.strip():
            continue
        try:
            record = _in_our_form(_fields(json.loads(line)))
            id_ = str(number if record.get("id") is None else record["id"])
            if not examples:
                task = _task(path, task, record)
            if task in mention_lines.tasks_of(record):
                examples.append(mention_lines.read_line(place, id_, record))
            else:
                text = record["text"] + ""
                examples.append(example(place, id_, text, [_mark(place, text, span) for span in record[str(task)]]))
        except json.JSONDecodeError as error:
            raise InputError(f"{place}: this is not JSON ({error.msg}). Write one object a line.") from None
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            raise InputError(f"{place}: expected an object such as {_SHAPE}.") from None
    return Corpus(path, task or Task.TERMS, examples)
