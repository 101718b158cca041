"""Links saved texts again: to bring them up to date, or to fill in what format 1 did not keep."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from kbgraph.collection import saving
from kbgraph.collection.records import Mention, SavedDocument, mentions_of
from kbgraph.common.progress import Reporter
from kbgraph.cypher.graph import Graph
from kbgraph.results import Document

Link = Callable[[Sequence[str]], Iterable[Document]]


@dataclass(frozen=True, slots=True)
class Change:
    """How the same words are read before and after, and in how many texts. None means that they are no entity."""

    words: str
    before: str | None
    after: str | None
    texts: int


@dataclass(frozen=True, slots=True)
class RelinkReport:
    """Of `texts`, `changed` differ in an entity or in what they ask. A new score alone is not counted."""

    texts: int
    changed: int
    changes: tuple[Change, ...]


def _linked_again(
    graph: Graph, keys: Sequence[str], link: Link, reporter: Reporter, title: str
) -> Iterator[list[tuple[SavedDocument, SavedDocument]]]:
    """Batches of documents, each as it is saved and as it is linked now."""
    with reporter.task(title, len(keys), "texts") as advance:
        for batch in saving.in_batches(keys):
            saved = saving.documents_by_key(graph, batch)
            linked = zip(saved, link([document.text for document in saved]), strict=True)
            yield [(old, replace(old, asks=new.asks, mentions=mentions_of(new))) for old, new in linked]
            advance(len(batch))


def _readings(document: SavedDocument) -> dict[tuple[int, int], str]:
    """What each span is taken for, in words."""
    spans: dict[tuple[int, int], list[Mention]] = {}
    for mention in document.mentions:
        spans.setdefault((mention.start, mention.end), []).append(mention)
    readings = {}
    for span, mentions in spans.items():
        first = mentions[0]
        notes = {"topic": first.topic, "negated": first.negated, "hypothetical": first.hypothetical}
        notes["someone else's"] = first.experiencer == "other"
        concepts = sorted({mention.concept_id or "no concept" for mention in mentions})
        readings[span] = ", ".join([*concepts, first.type, *(note for note, holds in notes.items() if holds)])
    return readings


def _differences(old: SavedDocument, new: SavedDocument) -> set[tuple[str, str | None, str | None]]:
    before, after = _readings(old), _readings(new)
    found = {(old.text[slice(*span)].lower(), before.get(span), after.get(span)) for span in before | after}
    found.add(("(what it asks)", ", ".join(old.asks) or None, ", ".join(new.asks) or None))
    return {(words, before, after) for words, before, after in found if before != after}


def relink(graph: Graph, link: Link, collection: str | None, apply: bool, reporter: Reporter) -> RelinkReport:
    """Tell what linking the saved texts again changes, and with `apply` store the new results."""
    keys, changed = saving.saved_keys(graph, collection), 0
    changes: Counter[tuple[str, str | None, str | None]] = Counter()
    for pairs in _linked_again(graph, keys, link, reporter, "Linking the saved texts again"):
        for old, new in pairs:
            differences = _differences(old, new)
            changes.update(differences)
            changed += bool(differences)
        if apply:
            saving.write_documents(graph, [new for old, new in pairs if new != old])
    ordered = sorted(changes.items(), key=lambda item: (-item[1], str(item[0])))
    return RelinkReport(len(keys), changed, tuple(Change(*change, texts) for change, texts in ordered))


def _completed(old: Mention, linked: Sequence[Mention]) -> Mention:
    """A mention of format 1, with the type and context of the entity that stands in its place today."""
    overlapping = [new for new in linked if new.start < old.end and old.start < new.end]
    if not overlapping:
        return old
    new = max(
        overlapping, key=lambda new: (new.concept_id == old.concept_id, (new.start, new.end) == (old.start, old.end))
    )
    context = old._replace(negated=new.negated, hypothetical=new.hypothetical, experiencer=new.experiencer)
    return context._replace(type=new.type, score=new.score if new.concept_id == old.concept_id else None)


def upgrade_documents(graph: Graph, link: Link, reporter: Reporter) -> None:
    """Bring documents of format 1 into the present one. Their keys, spans, concepts and topics stay as they are."""
    if not (keys := [row["key"] for row in graph.run("documents/format_1_keys")]):
        return
    saving.create_constraints(graph)
    for pairs in _linked_again(graph, keys, link, reporter, "Upgrading the saved texts"):
        completed = [
            replace(new, mentions=tuple(_completed(mention, new.mentions) for mention in old.mentions))
            for old, new in pairs
        ]
        saving.write_documents(graph, completed)
