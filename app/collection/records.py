"""A saved document, and how its node holds it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import orjson
import xxhash

from kbgraph.common.characters import encodable, without_controls
from kbgraph.results import Document

SHORT_KEY = 12
"""This many characters of a key pick out its document."""

EARLIER = "earlier"
"""The collection of the documents that were saved in format 1, which had no collections."""

COLUMN_PREFIX = "column."
"""Sets the user's columns apart from kbgraph's own properties."""

_CAPTION_CHARACTERS = 60


class Mention(NamedTuple):
    """An entity with one of its concepts. An entity that has no concept has None for `kb`, `concept_id` and `score`."""

    start: int
    end: int
    text: str
    type: str
    topic: bool
    negated: bool
    hypothetical: bool
    experiencer: str
    kb: str | None
    concept_id: str | None
    score: float | None


# The node has a list for each field of `Mention`. Neo4j's lists cannot hold null, so the second value stands for it.
_LISTS: dict[str, tuple[str, Any]] = {
    "start": ("mention_starts", None),
    "end": ("mention_ends", None),
    "text": ("mention_texts", None),
    "type": ("mention_types", None),
    "topic": ("mention_topics", None),
    "negated": ("mention_negated", None),
    "hypothetical": ("mention_hypothetical", None),
    "experiencer": ("mention_experiencers", None),
    "kb": ("mention_kbs", ""),
    "concept_id": ("mention_concepts", ""),
    "score": ("mention_scores", -1.0),
}


@dataclass(frozen=True, slots=True)
class SavedDocument:
    """`key` tells apart documents that share an id or have none."""

    key: str
    id: str | None
    text: str
    collection: str
    columns: Mapping[str, str]
    asks: tuple[str, ...]
    mentions: tuple[Mention, ...]

    def to_dict(self) -> dict[str, Any]:
        """The object that `saved --format jsonl` prints."""
        return asdict(replace(self, mentions=())) | {"mentions": [mention._asdict() for mention in self.mentions]}


def storable_columns(columns: Mapping[str, str]) -> dict[str, str]:
    """Half an emoji cannot be sent to Neo4j, and a property's name cannot hold a NUL."""
    return {without_controls(name): encodable(value) for name, value in columns.items()}


def mentions_of(document: Document) -> tuple[Mention, ...]:
    """A mention for each concept of each entity, and one for each entity that has none."""
    mentions = []
    for entity in document.entities:
        span = entity.start, entity.end, encodable(entity.text), entity.type
        context = entity.topic, entity.negated, entity.hypothetical, entity.experiencer
        mentions += [Mention(*span, *context, one.kb, one.id, float(one.score)) for one in entity.concepts]
        if not entity.concepts:
            mentions.append(Mention(*span, *context, None, None, None))
    return tuple(mentions)


def to_saved(document: Document, collection: str, key: str) -> SavedDocument:
    id_ = None if document.id is None else encodable(str(document.id))
    text, columns = encodable(document.text), storable_columns(document.columns)
    return SavedDocument(key, id_, text, collection, columns, document.asks, mentions_of(document))


def to_properties(document: SavedDocument) -> dict[str, Any]:
    """The node's properties. `digest` tells whether saving the document again would change any."""
    properties: dict[str, Any] = {
        "key": document.key,
        "collection": document.collection,
        "id": document.id,
        "asks": list(document.asks),
        "columns": list(document.columns),
        **{COLUMN_PREFIX + name: value for name, value in document.columns.items()},
        "text": document.text,
        # Neo4j Browser captions a node with its name.
        "name": " ".join(document.text.lstrip()[:_CAPTION_CHARACTERS].split()),
        "vector": None,  # `similar` keeps the text's vector here, and that of an earlier text must go.
    }
    lists = zip(*document.mentions, strict=True) if document.mentions else [()] * len(_LISTS)
    for (name, missing), values in zip(_LISTS.values(), lists, strict=True):
        properties[name] = [missing if value is None else value for value in values] if None in values else list(values)
    properties["digest"] = xxhash.xxh3_64_hexdigest(orjson.dumps(properties))
    return properties


def from_properties(node: Mapping[str, Any]) -> SavedDocument:
    text, starts, ends = node["text"], node["mention_starts"], node["mention_ends"]
    if "mention_texts" not in node:  # Format 1 kept only a mention's span, concept and whether it is a topic.
        unknown = {"type": "other", "negated": False, "hypothetical": False, "experiencer": "self", "score": None}
        words = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        node = {**node, **{_LISTS[name][0]: [value] * len(words) for name, value in unknown.items()}}
        node["mention_texts"] = words
    lists = [[None if value == missing else value for value in node[name]] for name, missing in _LISTS.values()]
    columns = {name: node[COLUMN_PREFIX + name] for name in node.get("columns", ())}
    asks, mentions = tuple(node.get("asks", ())), tuple(map(Mention, *lists))
    return SavedDocument(node["key"], node.get("id"), text, node["collection"], columns, asks, mentions)
