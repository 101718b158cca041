"""The starter while it is being put together: concepts that sources add names, ids and relations to."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from kbgraph.common.normalise import name_key
from kbgraph.loader.keys import cached_name_key
from kbgraph.loader.semantic_types import target_type
from kbgraph.loader.starter.names import is_writable

CHEMICALS = ("drug", "substance", "gene")

_target_type = cache(target_type)


class Trust(IntEnum):
    """Why a concept has a name, the best reason first."""

    PREFERRED = 0
    LAY = 1  # from one of our own tables
    ENTRY_TERM = 2  # MeSH gives it for the heading's own concept
    LABEL = 3  # the preferred name of a record that was joined to the concept, a brand or a regular variant
    SYNONYM = 4
    LOOSE = 5  # a broad or narrow synonym


@dataclass(slots=True, eq=False)
class Entry:
    """A concept. `names` holds one spelling for each key."""

    id: str
    name: str
    semantic_types: tuple[str, ...]
    names: dict[str, tuple[str, Trust]] = field(default_factory=dict)
    xrefs: tuple[str, ...] = ()
    citations: tuple[str, ...] = ()
    """Ids that its records cite. Later sources are joined by them, though not all are exact enough to be xrefs."""
    icd_citations: tuple[str, ...] = ()
    """ICD-10-CM codes that its records cite, which may be narrower or broader than it is."""
    covering_code: str = ""
    """The ICD-10-CM code that it is classified under along with other things."""
    ingredients: tuple["Entry", ...] = ()
    definition: str = ""
    url: str = ""

    @property
    def is_descriptor(self) -> bool:
        return self.id.startswith("MESH:D")

    @property
    def type(self) -> str | None:
        return _target_type(self.semantic_types)

    def cites(self, prefix: str) -> bool:
        return f" {prefix}:" in " ".join(("", self.id, *self.xrefs))

    def add_type(self, tui: str) -> None:
        self.semantic_types = tuple(dict.fromkeys((*self.semantic_types, tui)))

    def add_xrefs(self, xrefs: Iterable[str]) -> None:
        """The first record to cite a vocabulary speaks for the concept, so looser citations do not pile up."""
        cited = {xref.partition(":")[0] for xref in (self.id, *self.xrefs)}
        self.xrefs += tuple(xref for xref in dict.fromkeys(xrefs) if xref.partition(":")[0] not in cited)


class Edge(NamedTuple):
    subject: Entry
    predicate: str
    object: Entry
    source: str


class Draft:
    """Concepts by id and by name, and the relations between them."""

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.homes: dict[str, Entry] = {}
        """The concept that each source record became or was joined to."""
        self.unknown: list[str] = []
        """Names and codes in our own tables that lead nowhere. A test holds this to be empty."""
        self._relations: list[tuple[str, str, str, str]] = []
        self._merged: dict[Entry, Entry] = {}
        self._by_name: dict[str, Entry] = {}
        self._named: dict[str, tuple[Entry, ...]] = {}

    def add(self, id_: str, name: str, semantic_types: tuple[str, ...]) -> Entry:
        entry = self.entries[id_] = self.homes[id_] = Entry(id_, name, semantic_types)
        self._by_name.setdefault(name, entry)
        self.add_names(entry, [name], Trust.PREFERRED)
        return entry

    def add_own(self, prefix: str, name: str, semantic_types: tuple[str, ...]) -> Entry:
        """Adds a concept that no vocabulary has, with an id made from its name."""
        id_ = own_id(prefix, name)
        return self.survivor(self.homes[id_]) if id_ in self.homes else self.add(id_, name, semantic_types)

    def add_names(self, entry: Entry, names: Iterable[str], trust: Trust) -> None:
        for name in map(str.strip, names):
            if (trust is Trust.PREFERRED or is_writable(name)) and (key := cached_name_key(name)):
                known = entry.names.get(key)
                if known is None:
                    self._named[key] = (*self._named.get(key, ()), entry)
                if known is None or trust < known[1]:
                    entry.names[key] = (name, trust)

    def named(self, key: str, worst: Trust = Trust.LOOSE) -> list[Entry]:
        """The concepts with the best claim to a key, if that claim is no worse than `worst`."""
        entries = self._named.get(key, ())
        if len(entries) == 1:
            return [entries[0]] if entries[0].names[key][1] <= worst else []
        best = min((entry.names[key][1] for entry in entries), default=worst)
        return [entry for entry in entries if entry.names[key][1] == best <= worst]

    def remove_name(self, entry: Entry, key: str) -> None:
        del entry.names[key]
        self._named[key] = tuple(other for other in self._named[key] if other is not entry)

    def rename(self, entry: Entry, name: str) -> None:
        """The old name stays as a synonym."""
        entry.names[name_key(entry.name)] = (entry.name, Trust.ENTRY_TERM)
        entry.name = name
        self._by_name.setdefault(name, entry)
        self.add_names(entry, [name], Trust.PREFERRED)

    def find(self, name: str, types: Container[str | None] | None = None, worst: Trust = Trust.SYNONYM) -> Entry | None:
        """The one concept of these types with the best claim to a name."""
        found = [entry for entry in self.named(cached_name_key(name), worst) if types is None or entry.type in types]
        if len(found) > 1:  # "Phenol" and the class "Phenols" have one key.
            found = [entry for entry in found if entry.name.lower() == name.lower()]
        return found[0] if len(found) == 1 else None

    def preferred(self, name: str) -> Entry | None:
        """The first concept that was added with exactly this name, which is how our tables refer to one."""
        return self.survivor(self._by_name[name]) if name in self._by_name else None

    def require(self, name: str) -> Entry | None:
        """`preferred`, for a name that should be there."""
        if name not in self._by_name:
            self.unknown.append(name)
        return self.preferred(name)

    def require_pairs(self, rows: Iterable[Sequence[str]]) -> Iterator[tuple[Entry, Entry]]:
        """For a table whose rows are a name and then a list of names, the first concept with each of the others."""
        for name, others in rows:
            for other in others.split("|"):
                if (first := self.require(name)) and (second := self.require(other)):
                    yield first, second

    def holders(self, type_: str) -> dict[str, list[Entry]]:
        """The concepts of a type that have or cite each id."""
        holders = defaultdict(list)
        for entry in self.entries.values():
            if entry.type == type_:
                for id_ in {entry.id, *entry.xrefs, *entry.citations}:
                    holders[id_].append(entry)
        return holders

    def merge(self, entry: Entry, into: Entry) -> None:
        """Gives one concept's names and relations to another. Its id becomes an xref, which saved mentions follow."""
        if entry is into:
            return
        del self.entries[entry.id]
        self._merged[entry] = into
        into.add_xrefs(entry.xrefs)
        into.xrefs = tuple(dict.fromkeys((*into.xrefs, entry.id, *(x for x in entry.xrefs if x in self.homes))))
        into.citations += entry.citations
        into.icd_citations += entry.icd_citations
        into.definition, into.url = into.definition or entry.definition, into.url or entry.url
        for key, (name, trust) in list(entry.names.items()):
            self.remove_name(entry, key)
            self.add_names(into, [name], Trust.LABEL if trust is Trust.PREFERRED else trust)

    def relate(self, subject: str, predicate: str, object_: str, source: str) -> None:
        """Relates two records by their ids. They need not be there yet."""
        self._relations.append((subject, predicate, object_, source))

    def relate_names(self, subject: str, predicate: str, object_: str, source: str) -> None:
        first, second = self.require(subject), self.require(object_)
        if first and second:
            self.relate(first.id, predicate, second.id, source)

    def edges(self, kept: Container[Entry]) -> list[Edge]:
        """Each source's relations once, between the concepts that their ends became, if both are kept."""
        homes = {id_: home for id_, entry in self.homes.items() if (home := self.survivor(entry)) in kept}
        return list(
            dict.fromkeys(
                Edge(homes[subject], predicate, homes[object_], source)
                for subject, predicate, object_, source in self._relations
                if subject in homes and object_ in homes and homes[subject] is not homes[object_]
            )
        )

    def survivor(self, entry: Entry) -> Entry:
        """The concept itself, or the one that it was merged into."""
        while entry in self._merged:
            entry = self._merged[entry]
        return entry


def own_id(prefix: str, name: str) -> str:
    return f"{prefix}:" + re.sub(r"\W+", "_", name.lower())
