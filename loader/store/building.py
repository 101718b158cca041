"""Builds knowledge bases beside the ones in use, then switches to them all at once."""

import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from kbgraph.common.errors import KbgraphError, ServerError
from kbgraph.common.folders import home_folder
from kbgraph.common.normalise import NORMALISATION_VERSION
from kbgraph.common.progress import Reporter
from kbgraph.cypher.catalogue import FORMAT_VERSION, KnowledgeBase, are_own_terms
from kbgraph.cypher.graph import Graph
from kbgraph.loader.assembly import assemble
from kbgraph.loader.formats.reading import facts_path
from kbgraph.loader.manifest import Part, families, has_table
from kbgraph.loader.reports import FileReport, LoadReport
from kbgraph.loader.store import bookkeeping
from kbgraph.loader.store.bookkeeping import Stored, Turn
from kbgraph.loader.store.borrowing import Unresolved, borrow
from kbgraph.loader.store.clashes import refuse_clashing_ids
from kbgraph.loader.store.joins import join_same_concepts
from kbgraph.loader.store.notes import notes_on_content, notes_on_documents, notes_on_references
from kbgraph.loader.store.writer import write_load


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
            self.stored[plan.name] = self._build(plan)
            built.append(self.stored[plan.name])
        if arriving or built:
            bookkeeping.switch(self._turn, arriving + built)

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
        if old.entry.load == new.load:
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
        rows = self._graph.run("load/export_ids", borrower.entry.load, prefixes=list(lender.prefixes), ids=None)
        ids = [row["id"] for row in rows]
        queries = ("load/concepts_by_id", "load/concepts_by_xref")
        return any(self._graph.run(query, lender.entry.load, ids=ids) for query in queries)

    def _build(self, plan: Plan) -> Stored:
        graph, load, since = self._graph, secrets.token_hex(6), self._since(plan.name)
        others = [stored for name, stored in sorted(self.stored.items()) if name != plan.name]
        kept = {part.records for stored in self.stored.values() for part in stored.parts}
        paths = {part: facts_path(self.work, part.records) for part in plan.parts if part.records}
        for part, path in paths.items():
            if not path.exists():
                bookkeeping.fetch_records(graph, part, path)
        with assemble.open_tables(self.work) as tables, ThreadPoolExecutor(1) as background:
            new = [(part.records, path) for part, path in paths.items() if part.records not in kept]
            keeping = [background.submit(bookkeeping.keep_records, graph, *file) for file in new]
            with self._reporter.task(f"Joining the records of {plan.name}"):
                assemble.add_facts(tables, list(paths.values()))
                if new:
                    refuse_clashing_ids(paths)
                lenders = [other for other in others if _may_lend(other, plan.parts, since)]
                lenders.sort(key=lambda lender: lender.borrows)
                unresolved = borrow(graph, tables, lenders) if has_table(plan.parts) else Unresolved()
                too_long = assemble.assemble(tables, families(plan.parts))
                types, network = assemble.semantic_network(tables)
            places = {tui: place for place, tui in enumerate(types)}
            rows = [(places[row.subject], row.predicate, places[row.object]) for row in network]
            start = {"id": load, "kb": plan.name, "types": list(types), "type_names": list(types.values())}
            bookkeeping.commit(graph, ("load/begin", None, start | {"network": rows}))
            concepts, names, relations = write_load(self._turn, tables, load, plan.name, self._reporter)
            with self._reporter.task(f"Indexing {plan.name}"):
                prefixes = join_same_concepts(self._turn, tables, plan.name, plan.parts, others)
                graph.run("load/await_indices", load)
                orphaned = bookkeeping.join_documents(graph, load, plan.name)
            for kept_file in keeping:
                kept_file.result()
            notes = notes_on_content(tables, plan.parts, bool(network), too_long)
            self.notes[plan.name] = [*notes, *notes_on_references(unresolved), *notes_on_documents(orphaned)]
        version, licence = (_joined(getattr(part, field) for part in plan.parts) for field in ("version", "licence"))
        counts = concepts, names, relations, len(network)
        layout, is_own = (FORMAT_VERSION, NORMALISATION_VERSION), are_own_terms(families(plan.parts))
        entry = KnowledgeBase(plan.name, load, version, licence, *counts, *layout, plan.recipe, is_own)
        return Stored(entry, plan.parts, prefixes, since)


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
    with bookkeeping.taking_turns(graph, reporter) as turn, _scratch_folder(graph) as work:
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


@contextmanager
def _scratch_folder(graph: Graph) -> Iterator[Path]:
    """Yields a new scratch folder, and deletes those that killed loads left.

    It lies in the home, because the system's temporary folder may be held in memory.
    """
    root = (graph.password_file.parent if graph.password_file else home_folder()) / "scratch"
    root.mkdir(parents=True, exist_ok=True)
    with FileLock(root / "lock"):
        for folder in filter(Path.is_dir, root.iterdir()):
            with suppress(Timeout), FileLock(folder / "lock", timeout=0):
                shutil.rmtree(folder, ignore_errors=True)
        work = Path(tempfile.mkdtemp(dir=root))
        in_use = FileLock(work / "lock")
        in_use.acquire()
    try:
        yield work
    finally:
        in_use.release()
        shutil.rmtree(work, ignore_errors=True)
