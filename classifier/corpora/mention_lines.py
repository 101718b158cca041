"""JSON Lines whose spans have concepts or assertions: what `link` prints, PsyTAR, and NegEx's test kit."""

import zlib
from dataclasses import replace
from typing import Any

from kbgraph.classifier.corpora.corpus import checked_mark, example
from kbgraph.classifier.corpora.examples import NO_MENTION, UNKNOWN, Example, Mark
from kbgraph.classifier.corpora.tasks import Part, Task

Record = dict[str, Any]


def tasks_of(record: Record) -> list[Task]:
    """What a line of this shape has labels for."""
    if "entities" in record:
        return [Task.LINKING, Task.CONTEXT]
    return [Task.LINKING] if "mentions" in record else [Task.CONTEXT] if "negated" in record else []


def _entity(place: str, text: str, entity: Record) -> Mark:
    """A link is labelled on its best concept's own span. `"type": null` marks words that are no mention."""
    best: Record = next(iter(entity.get("concepts", ())), {})
    span = best if "start" in best else entity
    mark = Mark(
        int(span["start"]),
        int(span["end"]),
        NO_MENTION if entity.get("type", "") is None else "",
        tuple(str(concept["id"]) for concept in entity.get("concepts", ())),
        negated=entity.get("negated") is True,
        of_another=entity.get("experiencer") == "other",
        hypothetical=entity.get("hypothetical") is True,
    )
    return checked_mark(place, text, mark, span.get("text"))


def _partly_labelled(one: Example) -> Example:
    """The shipped models learned from these two corpora, but for the quarter that is held out here."""
    held_out = zlib.crc32(one.id.encode(errors="replace")) % 4 == 1
    return replace(one, is_complete=False, part=Part.HELD_OUT if held_out else Part.TUNING)


def read_line(place: str, id_: str, record: Record) -> Example:
    text = record["text"] + ""
    if "entities" in record:
        marks = [_entity(place, text, entity) for entity in record["entities"]]
        return replace(example(place, id_, text, marks), is_complete=record.get("complete") is not False)
    if "mentions" in record:
        marks = [
            Mark(one["start"], one["end"], ids=tuple(one["starter_ids"]) or (UNKNOWN,), name=one["names"][0])
            for one in record["mentions"]
        ]
        # PsyTAR's sentences go by their review's id, so that a split keeps each review whole.
        return _partly_labelled(example(place, record["review"], text, marks))
    mark = Mark(record["start"], record["end"], negated=record["negated"] is True)
    return _partly_labelled(example(place, text, text, [mark]))
