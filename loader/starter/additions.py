"""Concepts that patients need and the sources lack: complaints, laboratory tests, supplements, operations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kbgraph.loader.starter.draft import Draft, Trust
from kbgraph.loader.starter.sources import MODEL, read_table

TABLES = ("complaints.tsv", "tests.tsv", "concepts.tsv")


@dataclass(frozen=True, slots=True)
class Addition:
    name: str
    semantic_types: tuple[str, ...]
    parents: tuple[str, ...]
    synonyms: tuple[str, ...]


def read_additions() -> Iterator[Addition]:
    for table in TABLES:
        for name, tuis, *rest in read_table(table):
            parents, synonyms = (tuple(filter(None, cell.split("|"))) for cell in (*rest, "", "")[:2])
            yield Addition(name, tuple(tuis.split()), parents, synonyms)


def add_concepts(draft: Draft, additions: Sequence[Addition]) -> None:
    """A row whose name is a source's preferred name adds to that concept, and gives it the row's types."""
    for row in additions:
        entry = draft.preferred(row.name) or draft.add_own("KBG", row.name, row.semantic_types)
        entry.semantic_types = row.semantic_types
        draft.add_names(entry, row.synonyms, Trust.LAY)
    for row in additions:
        for parent in row.parents:
            draft.relate_names(row.name, "IS_A", parent, MODEL)
