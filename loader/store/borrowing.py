"""Finds the concepts that a user's tables refer to, by id or by name, and copies what is known of them.

The table's knowledge base then holds a concept with the same id, name, type and xrefs, which `SAME_AS` joins to the
original. A knowledge base that is looked in is called a lender.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kbgraph.common.normalise import name_key
from kbgraph.common.vocabulary import NAME_KINDS, STARTER
from kbgraph.cypher.graph import Graph
from kbgraph.loader.assembly.assemble import insert_rows, rename_concepts
from kbgraph.loader.identifiers import written_xref
from kbgraph.loader.scratch import Tables
from kbgraph.loader.store.bookkeeping import Stored

# A table that is loaded into the very knowledge base that holds its concept has nothing to borrow.
_REFERENCES = """
    SELECT subject FROM facts WHERE role = 'reference'
    EXCEPT SELECT subject FROM facts WHERE role = 'name' AND predicate IN ('preferred', 'label')
"""
_TYPED_REFERENCES = """
    SELECT subject FROM facts SEMI JOIN (FROM facts WHERE role = 'reference') USING (subject)
    WHERE role IN ('type', 'tui')
"""
_OWN_NAMES = """
    CREATE VIEW own_names AS
    SELECT subject AS id, if(predicate IN ('preferred', 'label', 'proposed'), 'preferred',
                             if(predicate = 'related', 'related', 'synonym')) AS kind, object AS text
    FROM facts WHERE role = 'name' OR (role = 'rule' AND predicate LIKE 'link%')
"""
_OWN_SENSES = "SELECT name_key(text) AS key, id, kind, true, [] FROM own_names WHERE key IN (SELECT unnest($1))"
_OWN_IDS = """
    SELECT DISTINCT written, id FROM (SELECT id, unnest([id, id[strpos(id, ':') + 1:]]) AS written FROM own_names)
    WHERE written IN (SELECT unnest($1))
"""
_LOOKALIKES = """
    SELECT DISTINCT subject, object, name_key(text) FROM facts JOIN own_names ON id = subject WHERE role = 'lookalike'
"""
_COPIED_LISTS = {"xrefs": "xref", "ingredients": "ingredient", "broader": "broader"}


class Sense(NamedTuple):
    """A concept that a name may mean."""

    key: str
    id: str
    kind: str
    typed: bool
    xrefs: list[str]


@dataclass(slots=True)
class Unresolved:
    """What a table refers to that could not be found.

    `ambiguous` holds names of several concepts. `own_codes` look like MeSH's or UMLS's, but were taken as the user's.
    """

    unknown: list[str] = field(default_factory=list)
    ambiguous: list[str] = field(default_factory=list)
    own_codes: list[str] = field(default_factory=list)


def borrow(graph: Graph, tables: Tables, lenders: Sequence[Stored]) -> Unresolved:
    """Gives each concept that the tables refer to its real id, and adds what is known of it to the facts."""
    return _Borrower(graph, tables, lenders).borrow()


class _Borrower:
    def __init__(self, graph: Graph, tables: Tables, lenders: Sequence[Stored]) -> None:
        self._graph = graph
        self._tables = tables
        self._lenders = lenders
        self._lenders_of_names = sorted(lenders, key=lambda kb: (not kb.entry.is_own, kb.entry.name != STARTER))
        self._unresolved = Unresolved()

    def borrow(self) -> Unresolved:
        self._tables.execute(_OWN_NAMES)
        new_ids = self._confirmed_codes()
        facts = [("reference", id, "", "") for id in new_ids.values()]
        ends = self._rows("SELECT DISTINCT subject, predicate, object FROM facts WHERE role = 'end' ORDER BY ALL")
        here, elsewhere = self._resolve({text: default for _, default, text in ends})
        for stand_in, _, text in ends:
            if text in here:
                new_ids[stand_in] = new_ids.get(here[text], here[text])
            else:
                new_ids[stand_in] = elsewhere[text]
                facts += [("reference", elsewhere[text], "", ""), ("placeholder", elsewhere[text], "", text)]
        insert_rows(self._tables, "added_facts", facts)
        rename_concepts(self._tables, new_ids)
        self._copy_references()
        return self._unresolved

    def _confirmed_codes(self) -> dict[str, str]:
        """The vocabulary's id for each bare code, such as D001249, that its name shows to be that vocabulary's.

        Where most of a file's known codes are confirmed by their names, the rest of its codes count too.
        """
        rows = self._rows(_LOOKALIKES)
        codes, keys = {own: code for own, code, _ in rows}, {key for _, _, key in rows}
        named = {
            (id, sense.key) for senses in self._senses(keys) for sense in senses for id in (sense.id, *sense.xrefs)
        }
        confirmed = {own for own, code, key in rows if (code, key) in named}
        held = self._concepts(codes.values()) if confirmed else {}
        votes: dict[str, int] = defaultdict(int)
        for own, code in codes.items():
            votes[own.partition(":")[0]] += 1 if own in confirmed else -1 if code in held else 0
        kept = {own: code for own, code in codes.items() if own in confirmed or votes[own.partition(":")[0]] > 0}
        self._unresolved.own_codes = sorted(code.partition(":")[2] for own, code in codes.items() if own not in kept)
        return kept

    def _resolve(self, defaults: Mapping[str, str]) -> tuple[dict[str, str], dict[str, str]]:
        """The id that each end of a relation means: first those of this knowledge base, then the others.

        An end is looked up as an id, and then as a name. One that is not found keeps the id in `defaults`.
        """
        if not defaults:
            return {}, {}
        own = defaultdict(set)
        for written, id in self._rows(_OWN_IDS, [*defaults, *defaults.values()]):
            own[written].add(id)
        here: dict[str, str] = {}
        elsewhere: dict[str, str] = {}
        left = set(defaults)

        def settle(text: str, ids: Collection[str], found: dict[str, str]) -> None:
            if ids:
                left.remove(text)
                if len(ids) == 1:
                    (found[text],) = ids
                else:
                    elsewhere[text] = defaults[text]
                    self._unresolved.ambiguous.append(text)

        for text in sorted(left):
            settle(text, own[text] or own[defaults[text]], here)
        own_prefixes = {prefix for kb in self._lenders if kb.entry.is_own for prefix in kb.prefixes - {"term"}}
        codes = {text: [f"{prefix}:{text}" for prefix in own_prefixes] for text in left if " " not in text}
        coded = self._concepts((id for ids in codes.values() for id in ids), own_only=True)
        held = self._concepts(defaults[text] for text in left if not defaults[text].startswith("term:"))
        for text in sorted(left):
            ids = {id for id in codes.get(text, ()) if id in coded}
            settle(text, ids or ({held[defaults[text]]["id"]} if defaults[text] in held else ()), elsewhere)
        keys = {text: name_key(text) for text in left}
        for place, senses in enumerate(self._senses(set(keys.values()))):
            best = _best_senses(senses)
            for text in sorted(left):
                settle(text, best.get(keys[text], ()), elsewhere if place else here)
        self._unresolved.unknown += sorted(left)
        return here, elsewhere | {text: defaults[text] for text in left}

    def _senses(self, keys: Collection[str]) -> Iterator[list[Sense]]:
        """What these keys mean in this knowledge base, then in the user's other terms, the starter and the rest."""
        if keys:
            yield [Sense(*row) for row in self._rows(_OWN_SENSES, list(keys))]
            for lender in self._lenders_of_names:
                yield [
                    Sense(*row) for row in self._graph.run("load/concepts_by_name", lender.entry.load, keys=list(keys))
                ]

    def _concepts(self, ids: Iterable[str], *, own_only: bool = False) -> dict[str, dict[str, Any]]:
        """The properties of the lenders' concept for each id. A concept's own id outranks an xref."""
        wanted, found = set(ids), {}
        lenders = [lender for lender in self._lenders if lender.entry.is_own or not own_only]
        for query in ("load/concepts_by_id",) if own_only else ("load/concepts_by_id", "load/concepts_by_xref"):
            for lender in lenders:
                asked = [id for id in wanted if id.partition(":")[0] in lender.prefixes]
                for id, concept in self._graph.stream(query, lender.entry.load, ids=asked) if asked else ():
                    wanted.remove(id)
                    found[id] = concept
        return found

    def _copy_references(self) -> None:
        wanted = {id for (id,) in self._rows(_REFERENCES)}
        typed = {id for (id,) in self._rows(_TYPED_REFERENCES)}
        found, facts = self._concepts(wanted), []
        for id, concept in found.items():
            facts += [("title", id, "", concept["name"]), ("xref", id, "", concept["id"])]
            facts += [(role, id, "", value) for key, role in _COPIED_LISTS.items() for value in concept.get(key, ())]
            if "url" in concept:
                facts += [("url", id, "", concept["url"])]
            if id not in typed:
                facts += [("type", id, "", concept.get("type", "other"))]
                facts += [("tui", id, "", tui) for tui in concept.get("semantic_types", ())]
        insert_rows(self._tables, "added_facts", facts)
        listed = set(map(written_xref, self._unresolved.unknown))
        self._unresolved.unknown += sorted(filter(written_xref, wanted - found.keys() - listed))

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        return self._tables.execute(query, parameters).fetchall()


def _best_senses(senses: Iterable[Sense]) -> dict[str, set[str]]:
    """For each key, the ids of its best senses: medical ones before others, then by the kind of name."""
    ranked: dict[str, dict[tuple[bool, int], set[str]]] = defaultdict(lambda: defaultdict(set))
    for sense in senses:
        ranked[sense.key][not sense.typed, NAME_KINDS.index(sense.kind)].add(sense.id)
    return {key: ranks[min(ranks)] for key, ranks in ranked.items()}
