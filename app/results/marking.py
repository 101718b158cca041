"""What the terminal and the page both show of a result."""

from collections.abc import Iterable, Iterator

from kbgraph.common.characters import one_line
from kbgraph.results.entities import Entity


def notes(entity: Entity) -> str:
    remarks = [
        f"read as {entity.corrected}" if entity.corrected else "",
        "negated" if entity.negated else "",
        "hypothetical" if entity.hypothetical else "",
        "someone else's" if entity.experiencer == "other" else "",
    ]
    return ", ".join(filter(None, remarks))


def topic_line(entities: Iterable[Entity]) -> str:
    topics: dict[str, str] = {}
    for text in (one_line(entity.text) for entity in entities if entity.topic):
        topics.setdefault(text.lower(), text)
    return f"Topic: {'; '.join(topics.values()) or 'none found'}"


HEADER = "Entity", "Type", "Topic", "Concept", "Name", "Score", "Notes"


def concept_rows(entity: Entity) -> Iterator[tuple[str, ...]]:
    """A row for each concept, of which the first also describes the entity."""
    cells = entity.text, entity.type, f"yes {entity.topic_score:.2f}" if entity.topic else ""
    remarks = notes(entity)
    for concept in entity.concepts:
        yield *cells, concept.id, concept.name, f"{concept.score:.2f}", remarks
        cells, remarks = ("", "", ""), ""
    if not entity.concepts:
        yield *cells, "none", "", "", remarks
