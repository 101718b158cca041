"""Decides which collection a text goes into, and which saved document it is, if any."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, groupby, islice
from pathlib import Path

from rapidfuzz import fuzz

from kbgraph.collection import saving, text_index
from kbgraph.collection.forgetting import owe_erasure
from kbgraph.collection.records import EARLIER, storable_columns, to_saved
from kbgraph.common.characters import encodable, one_line
from kbgraph.common.errors import InputError
from kbgraph.cypher.graph import Graph
from kbgraph.results import Document
from kbgraph.results.origins import Origin

DEFAULT_COLLECTION = "default"

_EDIT_SIMILARITY = 70
"""In percent of shared wording. An edited or redacted text keeps more; two unrelated posts share about 40 to 50."""

Incoming = tuple[Origin, str]


@dataclass(frozen=True, slots=True)
class Place:
    """Where a text is saved. `table` is its table's whole path.

    `supersedes` is a key that the same document had before: in format 1, or before its file was edited.
    """

    collection: str
    key: str
    table: str | None = None
    supersedes: str | None = None


@dataclass(frozen=True, slots=True)
class SaveReport:
    """What a save did to one collection. A text is unchanged if its words and its other columns are.

    `repeated_ids` counts the texts whose id an earlier, different text of the same save had. All of them are kept.
    """

    collection: str
    new: int = 0
    replaced: int = 0
    unchanged: int = 0
    repeated_ids: int = 0


def _hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _key(collection: str, origin: Origin, text: str) -> str:
    return _hash(collection, "id", str(origin.id)) if origin.is_own_id else _hash(collection, "text", text)


def _is_edit(before: str, after: str) -> bool:
    return before == after or fuzz.token_set_ratio(before, after) >= _EDIT_SIMILARITY


class Filing:
    """One save. Without a `collection`, each table gets its own, and other texts go into the default one."""

    def __init__(self, graph: Graph, collection: str | None) -> None:
        if collection is not None and (not collection or collection != one_line(collection)):
            raise InputError("A collection's name must be one line, with no space at either end.")
        saving.create_constraints(graph)
        self._graph, self._named = graph, collection
        self._existing = {row["name"]: row["tables"] for row in graph.run("documents/collection_names")}
        self._chosen: dict[str | None, str] = {None: DEFAULT_COLLECTION}
        self._counts: dict[str, Counter[str]] = {}
        self._texts_by_key: dict[str, int] = {}
        self._repeats: Counter[str] = Counter()
        self._related: Counter[tuple[str, bool]] = Counter()
        self._large_from = text_index.worth_rebuilding(saving.saved_count(graph))
        self.replaces_text = self._supersedes_earlier = self._is_large = False

    def placed(self, texts: Iterable[Incoming]) -> Iterator[tuple[Origin, str, Place | None]]:
        """Each text with its place, or with None if this save has had the same document already."""
        for table, rows in groupby(texts, lambda incoming: incoming[0].table):
            path = encodable(os.path.realpath(table)) if table and Path(table).is_file() else None
            while batch := list(islice(rows, saving.DOCUMENTS_AT_ONCE)):
                if not self._named and table not in self._chosen:
                    self._chosen[table] = self._collection_for(str(table), path, batch)
                places = self._places(self._named or self._chosen[table], path, batch)
                if not self._is_large and sum(one["new"] for one in self._counts.values()) >= self._large_from:
                    self._is_large = True
                    text_index.drop(self._graph)
                yield from ((*incoming, place) for incoming, place in zip(batch, places, strict=True))

    def finish(self) -> None:
        """Call this once all texts are stored."""
        if self._supersedes_earlier:
            self._graph.run("documents/forget_collections")
        if self._is_large and not self.replaces_text:  # Erasing the replaced text would drop the index again.
            text_index.start_building(self._graph)

    def reports(self) -> list[SaveReport]:
        return [SaveReport(name, **counts) for name, counts in self._counts.items()]

    def _held(self, keys: Iterable[str]) -> dict[str, tuple[str, dict[str, str]]]:
        """The text and the columns that are saved under each of these keys."""
        rows = self._graph.run("documents/held", keys=list(keys))
        return {key: (text, dict(zip(names or (), values or (), strict=True))) for key, text, names, values in rows}

    def _collection_for(self, table: str, path: str | None, first: Sequence[Incoming]) -> str:
        """The collection that this file was saved into, or else one that holds its rows, or else a new one."""
        if name := next((name for name, tables in self._existing.items() if path in tables), None):
            return name
        for collection in saving.collections(self._graph):
            texts = {_key(collection.name, origin, text): encodable(text) for origin, text in first}
            same = sum(text == texts[key] for key, (text, _) in self._held(texts).items())
            if 2 * same >= min(len(texts), collection.texts):
                return collection.name
        stem = one_line(Path(table.removesuffix(".gz")).stem) or "table"
        taken = {*self._existing, *self._chosen.values(), EARLIER}
        return next(name for n in count(1) if (name := stem if n == 1 else f"{stem}-{n}") not in taken)

    def _free_key(self, collection: str, origin: Origin, text: str) -> str | None:
        """An id may be an author's or a thread's, so the second text that has it must not replace the first."""
        key = _key(collection, origin, text)
        if key in self._texts_by_key:
            if self._texts_by_key[key] == hash(text):
                return None
            self._repeats[key] += 1
            self._counts[collection]["repeated_ids"] += 1
            key = _hash(key, self._repeats[key])
        self._texts_by_key[key] = hash(text)
        return key

    def _edited_files(self, collection: str, batch: Sequence[Incoming]) -> dict[str, str]:
        """By a text file's name, the key of its earlier wording. A file that is used for another text has none."""
        named = ((str(origin.id), text) for origin, text in batch if not (origin.is_own_id or origin.table))
        texts = {encodable(name): encodable(text) for name, text in named if Path(name).is_file()}
        rows = self._graph.run("documents/held_by_id", collection=collection, ids=list(texts)) if texts else []
        return {name: key for name, key, text in rows if key not in self._texts_by_key and _is_edit(text, texts[name])}

    def _places(self, collection: str, path: str | None, batch: Sequence[Incoming]) -> list[Place | None]:
        counts = self._counts.setdefault(collection, Counter())
        keys = [self._free_key(collection, origin, text) for origin, text in batch]
        earlier_keys = [_hash(origin.id, text) if EARLIER in self._existing else None for origin, text in batch]
        held = self._held(filter(None, keys + earlier_keys))
        edited = self._edited_files(collection, batch)
        places: list[Place | None] = []
        replaces_text = bool(edited)
        for (origin, text), key, earlier in zip(batch, keys, earlier_keys, strict=True):
            supersedes = earlier if earlier in held else edited.get(str(origin.id))
            places.append(Place(collection, key, path, supersedes) if key else None)
            if key in held:
                outcome = self._compare(collection, held[key], origin, encodable(text))
                replaces_text |= outcome == "replaced"
            else:
                outcome = "unchanged" if not key else "replaced" if supersedes else "new"
            counts[outcome] += 1
            self._supersedes_earlier |= bool(supersedes)
        self._refuse_unrelated(collection)
        if replaces_text:
            self.replaces_text = True
            owe_erasure(self._graph)
        return places

    def _compare(self, collection: str, held: tuple[str, dict[str, str]], origin: Origin, text: str) -> str:
        self._related[collection, _is_edit(held[0], text)] += 1
        return "unchanged" if held == (text, storable_columns(origin.columns)) else "replaced"

    def _refuse_unrelated(self, collection: str) -> None:
        """One text may be rewritten altogether. If most are, these are other texts that happen to have the same ids."""
        if not self._named and self._related[collection, False] > max(self._related[collection, True], 1):
            raise InputError(
                f"The collection {collection!r} holds unrelated texts under the same ids. To keep both, name a new "
                f"collection with --collection. To replace them, name {collection!r}."
            )


def save_placed(graph: Graph, documents: Iterable[tuple[Document, Place | None]]) -> None:
    """Store documents in the places that a `Filing` gave them. Any process may do this, and may do it twice."""
    placed = [(document, place) for document, place in documents if place]
    tables: dict[str, list[str]] = {}
    for collection, table in {(place.collection, place.table) for _, place in placed}:
        tables.setdefault(collection, []).extend([table] if table else [])
    saved = [to_saved(document, place.collection, place.key) for document, place in placed]
    saving.write_documents(graph, saved, tables, [place.supersedes for _, place in placed if place.supersedes])
