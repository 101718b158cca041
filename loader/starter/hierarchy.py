"""Keeps `IS_A` for "is a kind of". MeSH's tree also files together things that are only related, such as a disease
and its complications, an organ and its parts, or a drug and its derivatives. Those edges become `FILED_UNDER`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from kbgraph.common.normalise import name_key
from kbgraph.loader.starter.draft import Draft, Edge, Entry, Trust
from kbgraph.loader.starter.names import is_class_name, natural_order
from kbgraph.loader.starter.sources import DOID, HPO, MESH, MODEL, MONDO, read_table

Parents = Mapping[Entry, Sequence[Entry]]

# Where sources disagree on which of two concepts is the broader, the earlier one wins.
_PRECEDENCE = (MODEL, MESH, MONDO, HPO, DOID)
_TRUE_TREES = ("organism", "procedure", "diagnostic", "device")
# Mondo puts a disease under these if one rare form of it is inherited, as with cataract and acne.
_INHERITED = ("MESH:D030342", "MESH:D012873")
_MALIGNANT = re.compile(r"\b(cancer|malignant)\b")


def sort_hierarchy(draft: Draft, edges: Sequence[Edge]) -> tuple[list[Edge], Parents]:
    """The edges with each false or circular `IS_A` renamed, and each concept's true parents."""
    denied = set(draft.require_pairs(read_table("not_kinds.tsv")))
    stated = [edge for edge in edges if edge.predicate == "IS_A"]
    stated.sort(key=lambda edge: _PRECEDENCE.index(edge.source))
    in_mesh = _parents(edge for edge in stated if edge.source == MESH)
    allowed = [edge for edge in stated if (edge.object, edge.subject) not in denied and not _overreaches(edge, in_mesh)]
    trusted = {edge for edge in allowed if edge.source != MESH and not _is_second_opinion(edge)}
    in_ontologies = _parents(trusted)
    parents: dict[Entry, list[Entry]] = {}
    have_children = set()
    for edge in allowed:
        child, parent = edge.subject, edge.object
        is_true = edge in trusted or _is_kind(edge, in_ontologies)
        is_circular = child in have_children and child in ancestors(parent, parents)
        if is_true and not is_circular and parent not in parents.get(child, ()):
            parents.setdefault(child, []).append(parent)
            have_children.add(parent)
    renamed = (
        edge if edge.object in parents.get(edge.subject, ()) else edge._replace(predicate="FILED_UNDER")
        for edge in stated
    )
    return [*renamed, *(edge for edge in edges if edge.predicate != "IS_A")], parents


def levels(entry: Entry, parents: Parents) -> Iterator[list[Entry]]:
    """A concept's parents, then their parents, and so on."""
    seen, level = {entry}, [entry]
    while level := list(dict.fromkeys(up for child in level for up in parents.get(child, ()) if up not in seen)):
        seen.update(level)
        yield level


def ancestors(entry: Entry, parents: Parents) -> set[Entry]:
    return {ancestor for level in levels(entry, parents) for ancestor in level}


def _parents(edges: Iterable[Edge]) -> Parents:
    parents = defaultdict(list)
    for edge in edges:
        parents[edge.subject].append(edge.object)
    return parents


def _overreaches(edge: Edge, in_mesh: Parents) -> bool:
    """Whether an ontology says of a whole MeSH heading what holds only for its inherited or its malignant kinds."""
    child, parent = edge.subject, edge.object
    if not child.is_descriptor or edge.source in (MESH, MODEL):
        return False
    if parent.id in _INHERITED:
        return parent not in ancestors(child, in_mesh)
    return "Neoplasms" in child.name and _MALIGNANT.search(parent.name) is not None


def _is_second_opinion(edge: Edge) -> bool:
    """Mondo has corrected the Disease Ontology's parents, and HPO files a disease by the findings that it gives."""
    return edge.source in (DOID, HPO) and edge.subject.cites("MONDO")


def _is_kind(edge: Edge, in_ontologies: Parents) -> bool:
    child, parent = edge.subject, edge.object
    if child.ingredients:
        return is_class_name(parent.name) and parent.type == "drug" and parent not in child.ingredients
    if child.type in _TRUE_TREES or _names_a_kind(child, parent):
        return True
    if child.type != "disorder":
        return is_class_name(parent.name)
    if parent in ancestors(child, in_ontologies):
        return True
    # A rare disease is filed under each of its features, and Mondo is surer than a heading's plural.
    return child.is_descriptor and not child.cites("MONDO") and is_class_name(parent.name)


def _names_a_kind(child: Entry, parent: Entry) -> bool:
    """Whether a name of the child is a name of the parent with words before it, or a type after it."""
    key = re.sub(r"( type)? \d+( [a-z])?$", "", name_key(natural_order(child.name)))
    if re.search(r"\b(and|with|without|due|non|pseudo|post|pre|like)\b", key):
        return False
    names = (name for name, (_, trust) in parent.names.items() if trust <= Trust.LABEL)
    return any(key == name or key.endswith(f" {name}") for name in names)
