"""Builds knowledge bases beside the ones in use, then switches to them all at once."""

import time
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from kbgraph.common.errors import KbgraphError, ServerError
from kbgraph.common.normalise import NORMALISATION_VERSION
from kbgraph.common.progress import Reporter
from kbgraph.cypher.catalogue import FORMAT_VERSION, KnowledgeBase, are_own_terms
from kbgraph.cypher.graph import Graph
from kbgraph.loader.assembly import assemble
from kbgraph.loader.formats.reading import facts_path
from kbgraph.loader.manifest import Part, families, has_table
from kbgraph.loader.reports import FileReport, LoadReport
from kbgraph.loader.scratch import Tables, scratch_folder
from kbgraph.loader.store import bookkeeping, revising
from kbgraph.loader.store.bookkeeping import Step, Stored, Turn
from kbgraph.loader.store.borrowing import Unresolved, borrow
from kbgraph.loader.store.clashes import refuse_clashing_ids
from kbgraph.loader.store.joins import find_twins
from kbgraph.loader.store.notes import notes_on_content, notes_on_documents, notes_on_references
from kbgraph.loader.store.writer import begin_load, count_records, write_load


@dataclass(frozen=True, slots=True)
class Plan:
    """What a knowledge base is to be made of."""

    name: str
    parts: tuple[Part, ...]
    recipe: str | None = None


class Builder:
    """Builds and publishes knowledge bases while this client holds the loaders' lock. `work` is a scratch folder."""

    def __init__(self, turn: Turn, work: Path, reporter: Reporter) -> None:
        self.work = work
        self.stored = bookkeeping.stored_knowledge_bases(turn.graph)
        self.notes: dict[str, list[str]] = {}
        self._graph = turn.graph
        self._turn = turn
        self._reporter = reporter
        self._revision: list[Step] = []

    def publish(self, plans: Sequence[Plan], *, force: bool = False) -> None:
        """Builds each plan that changes something, and the tables that borrow from those, and puts them into use."""
        waiting = {plan.name: plan for plan in plans}
        for name, stored in self.stored.items():
            if stored.borrows and name not in waiting:
                waiting[name] = Plan(name, stored.parts, stored.entry.recipe)
        arriving: list[Stored] = []
        built: list[Stored] = []
        for plan in sorted(waiting.values(), key=lambda plan: _order(plan.parts, self._since(plan.name))):
            old = self.stored.get(plan.name)
            self.notes[plan.name] = []
            if old and not (force and plan in plans) and _content(old.parts) == _content(plan.parts):
                if not (old.borrows and any(self._must_borrow_again(old, lender) for lender in built)):
                    if old.parts != plan.parts:
                        arriving.append(replace(old, parts=_with_kept_records(plan.parts, old.parts)))
                    continue
                plan = replace(plan, parts=_with_kept_records(plan.parts, old.parts))
            # Another knowledge base that is built with it would need its new nodes before the switch.
            may_revise = not force and list(plans) == [plan]
            self.stored[plan.name] = self._build(plan, old if may_revise else None)
            (arriving if self._revision else built).append(self.stored[plan.name])
        if arriving or built:
            bookkeeping.switch(self._turn, arriving + built, revision=self._revision)

    def unload(self, name: str) -> None:
        bookkeeping.switch(self._turn, [], [name])

    def report(self, name: str, old: Stored | None, afresh: bool, files: Sequence[FileReport] = ()) -> LoadReport:
        """Reports what became of a knowledge base. `old` is its state before this load, if it existed."""
        if name not in self.stored:
            return LoadReport(name, "not created", 0, 0, 0, 0, tuple(files), ("There were no names to load.",))
        new = self.stored[name].entry
        counts, notes = (new.concepts, new.names, new.relations, new.type_relations), tuple(self.notes.get(name, ()))
        report = LoadReport(name, "created", *counts, tuple(files), notes)
        if old is None:
            return report
        if old.entry.state == new.state:
            return replace(report, outcome="unchanged")
        return replace(report, outcome="started afresh" if afresh else "updated")

    def _since(self, name: str) -> float:
        return self.stored[name].since if name in self.stored else time.time()

    def _must_borrow_again(self, borrower: Stored, lender: Stored) -> bool:
        if not _may_lend(lender, borrower.parts, borrower.since):
            return False
        if any(part.looks_up_names for part in borrower.parts):
            return True
        if not lender.prefixes & borrower.prefixes:
            return False
        ids = self._ids(borrower, lender.prefixes)
        queries = ("load/concepts_by_id", "load/concepts_by_xref")
        return any(self._graph.run(query, lender.entry.load, ids=ids) for query in queries)

    def _ids(self, stored: Stored, prefixes: Collection[str]) -> list[str]:
        rows = self._graph.run("load/export_ids", stored.entry.load, prefixes=list(prefixes), ids=None)
        return [row["id"] for row in rows]

    def _build(self, plan: Plan, revisable: Stored | None) -> Stored:
        """Writes a new load, unless a revision of `revisable` will do. That is left for the switch to commit."""
        graph, since = self._graph, self._since(plan.name)
        others = [stored for name, stored in sorted(self.stored.items()) if name != plan.name]
        paths, new = self._gather(plan)
        with assemble.open_tables(self.work) as tables, ThreadPoolExecutor(1) as background:
            keeping = [background.submit(bookkeeping.keep_records, graph, part.records, paths[part]) for part in new]
            with self._reporter.task(f"Joining the records of {plan.name}"):
                assemble.add_facts(tables, list(paths.values()))
                if new:
                    refuse_clashing_ids(paths)
                lenders = [other for other in others if _may_lend(other, plan.parts, since)]
                lenders.sort(key=lambda lender: lender.borrows)
                unresolved = borrow(graph, tables, lenders) if has_table(plan.parts) else Unresolved()
                too_long = assemble.assemble(tables, families(plan.parts))
                types, network = assemble.semantic_network(tables)
                prefixes = find_twins(graph, tables, plan.name, plan.parts, others)
                counts, fingerprints = count_records(tables), ""
                if counts.concepts >= revising.FEWEST_CONCEPTS and not types and not has_table(plan.parts):
                    fingerprints = revising.keep_fingerprints(graph, tables, self.work)
            if revisable and revisable.fingerprints and fingerprints and self._revise(tables, revisable, prefixes):
                load, revision, orphaned = revisable.entry.load, revisable.entry.revision + 1, 0
            else:
                load, revision = begin_load(graph, plan.name, types, network), 0
                write_load(self._turn, tables, load, plan.name, counts, self._reporter)
                orphaned = bookkeeping.orphaned_documents(graph, load, plan.name)
            for kept_file in keeping:
                kept_file.result()
            notes = notes_on_content(tables, plan.parts, bool(network), too_long)
            self.notes[plan.name] = [*notes, *notes_on_references(unresolved), *notes_on_documents(orphaned)]
        version, licence = (_joined(getattr(part, field) for part in plan.parts) for field in ("version", "licence"))
        layout, is_own = (FORMAT_VERSION, NORMALISATION_VERSION), are_own_terms(families(plan.parts))
        entry = KnowledgeBase(
            plan.name, load, version, licence, *counts, len(network), *layout, plan.recipe, is_own, revision
        )
        return Stored(entry, plan.parts, prefixes, since, fingerprints)

    def _gather(self, plan: Plan) -> tuple[dict[Part, Path], list[Part]]:
        """The file of each part's facts, fetched from the graph if need be, and the parts that it does not keep yet."""
        kept = {part.records for stored in self.stored.values() for part in stored.parts}
        paths = {part: facts_path(self.work, part.records) for part in plan.parts if part.records}
        for part, path in paths.items():
            if not path.exists() and not bookkeeping.fetch_records(self._graph, part.records, path):
                raise ServerError(f"The records of {part.location} are gone from the graph. Load again with --replace.")
        return paths, [part for part in paths if part.records not in kept]

    def _revise(self, tables: Tables, old: Stored, prefixes: frozenset[str]) -> bool:
        borrowers = [one for one in self.stored.values() if one.borrows and _may_lend(old, one.parts, one.since)]
        if any(part.looks_up_names for borrower in borrowers for part in borrower.parts):
            return False
        with self._reporter.task(f"Finding what has changed in {old.entry.name}"):
            borrowed = {id for borrower in borrowers for id in self._ids(borrower, prefixes | old.prefixes)}
            self._revision = revising.revision_steps(self._graph, tables, old, borrowed, self.work) or []
        return bool(self._revision)


def _order(parts: Sequence[Part], since: float) -> tuple[bool, bool, float]:
    """Tables of terms come late and tables of relations last, so that each is built after its lenders."""
    return has_table(parts), families(parts) == {"relations"}, since


def _may_lend(lender: Stored, parts: Sequence[Part], since: float) -> bool:
    return families(lender.parts) != {"relations"} and _order(lender.parts, lender.since) < _order(parts, since)


def _content(parts: Sequence[Part]) -> set[str]:
    return {part.digest for part in parts if part.records}


def _with_kept_records(parts: Sequence[Part], held: Sequence[Part]) -> tuple[Part, ...]:
    kept = {part.digest: part.records for part in held}
    return tuple(replace(part, records=kept.get(part.digest, part.records)) for part in parts)


def _joined(values: Iterator[str]) -> str:
    return ", ".join(sorted(set(values) - {""})) or "not stated"


@contextmanager
def building(graph: Graph, reporter: Reporter) -> Iterator[Builder]:
    """Takes the loaders' lock and yields a builder. Data that is not in use is deleted before and afterwards."""
    with bookkeeping.taking_turns(graph, reporter) as turn, scratch_folder(graph) as work:
        builder = Builder(turn, work, reporter)
        bookkeeping.sweep(turn, reporter)
        try:
            yield builder
        except Exception:
            with suppress(KbgraphError, OSError):
                bookkeeping.sweep(turn, reporter)
            raise
        try:
            bookkeeping.sweep(turn, reporter, in_background=True)
        except ServerError as error:
            reporter.say(f"The load is in use, but the next one must finish deleting what it replaced. {error}")
