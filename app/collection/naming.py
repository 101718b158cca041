"""Finds the concepts that a user means by a term or an id."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from kbgraph.collection.exploring import resolve
from kbgraph.common.characters import encodable
from kbgraph.common.errors import InputError
from kbgraph.common.normalise import name_key

if TYPE_CHECKING:
    from kbgraph.collection.interface import SavedTexts

CURIE = re.compile(r"[A-Za-z][\w.-]*:\S+")

_CANDIDATES = 50


def concepts_of_id(connection: "SavedTexts", id_: str, kbs: Sequence[str] | None) -> list[str]:
    if found := resolve(connection.graph, encodable(id_), kbs):
        return found
    raise InputError(f"No concept has the id {id_!r}. `kbgraph lookup` finds a concept by its name.")


def concepts_named(connection: "SavedTexts", term: str, kbs: Sequence[str] | None) -> list[str]:
    """A term is read as it would be in a saved text. One that is never linked, such as "disease", is looked up."""
    if not (key := name_key(term)):
        return []
    [document] = connection.link_many([term], kbs=kbs)
    linked = (concept for entity in document.entities for concept in entity.concepts)
    best = {concept.kb: concept.id for concept in linked if name_key(term[concept.start : concept.end]) == key}
    with suppress(InputError):  # It is too long for a term.
        for match in () if best else connection.lookup(term, kbs=kbs, limit=_CANDIDATES):
            if name_key(match.matched_name) == key:
                best.setdefault(match.kb, match.id)
    return list(dict.fromkeys(best.values()))


def concepts_meant(connection: "SavedTexts", term: str, kbs: Sequence[str]) -> list[str]:
    """The concepts of a term or an id, in the knowledge bases that are named."""
    term = term.strip()
    if CURIE.fullmatch(term):
        return concepts_of_id(connection, term, kbs)
    if kbs and (ids := concepts_named(connection, term, kbs)):
        return ids
    raise InputError(f"No concept is named {term!r}. `kbgraph lookup` shows what comes close.")
