"""Links saved texts again: to bring them up to date, or to fill in what format 1 did not keep."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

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


def _linked_again(graph: Graph, keys: Sequence[str], link: Link) -> list[tuple[SavedDocument, SavedDocument]]:
    """Each document as it is saved, and as it is linked now."""
    saved = saving.documents_by_key(graph, keys)
    linked = zip(saved, link([document.text for document in saved]), strict=True)
    return [(old, replace(old, asks=new.asks, mentions=mentions_of(new))) for old, new in linked]


def _with_progress(keys: Sequence[str], reporter: Reporter, title: str) -> Iterator[Sequence[str]]:
    with reporter.task(title, len(keys), "texts") as advance:
        for batch in saving.in_batches(keys):
            yield batch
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


def relink_batch(graph: Graph, link: Link, keys: Sequence[str], apply: bool) -> RelinkReport:
    """Tell what linking these saved texts again changes, and with `apply` store the new results."""
    pairs = _linked_again(graph, keys, link)
    unequal = [(old, new) for old, new in pairs if new != old]
    if apply:
        saving.write_documents(graph, [new for _, new in unequal])
    differences = [_differences(old, new) for old, new in unequal]
    changes = Counter(chain.from_iterable(differences))
    return RelinkReport(len(pairs), sum(map(bool, differences)), tuple(Change(*one, n) for one, n in changes.items()))


def added_up(reports: Iterable[RelinkReport]) -> RelinkReport:
    """One report of several batches, with the commonest changes first."""
    texts = changed = 0
    changes: Counter[tuple[str, str | None, str | None]] = Counter()
    for report in reports:
        texts, changed = texts + report.texts, changed + report.changed
        changes.update({(one.words, one.before, one.after): one.texts for one in report.changes})
    ordered = sorted(changes.items(), key=lambda item: (-item[1], str(item[0])))
    return RelinkReport(texts, changed, tuple(Change(*change, count) for change, count in ordered))


def relink(graph: Graph, link: Link, keys: Sequence[str], apply: bool, reporter: Reporter) -> RelinkReport:
    batches = _with_progress(keys, reporter, "Linking the saved texts again")
    return added_up(relink_batch(graph, link, batch, apply) for batch in batches)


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
    for batch in _with_progress(keys, reporter, "Upgrading the saved texts"):
        completed = [
            replace(new, mentions=tuple(_completed(mention, new.mentions) for mention in old.mentions))
            for old, new in _linked_again(graph, batch, link)
        ]
        saving.write_documents(graph, completed)
