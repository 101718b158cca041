"""Add, replace, upgrade and remove knowledge bases.

Every `link` imports this module, so the libraries that do the work are imported only when there is some.
"""

import dataclasses
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from kbgraph.common.errors import InputError
from kbgraph.common.normalise import NORMALISATION_VERSION
from kbgraph.common.progress import SILENT, Reporter
from kbgraph.common.vocabulary import STARTER
from kbgraph.cypher.catalogue import FORMAT_VERSION, KnowledgeBase
from kbgraph.cypher.graph import Graph
from kbgraph.loader.manifest import check_name
from kbgraph.loader.records import Record
from kbgraph.loader.reports import LoadReport
from kbgraph.loader.starter import RECIPE, starter_records

if TYPE_CHECKING:
    import rdflib

Loadable: TypeAlias = "str | os.PathLike[str] | rdflib.Graph"


def load(
    graph: Graph,
    sources: Sequence[Loadable],
    *,
    name: str | None = None,
    replace: bool = False,
    strict: bool = False,
    language: str | Sequence[str] = "en",
    vocabularies: str | Iterable[str] = (),
    reporter: Reporter = SILENT,
) -> list[LoadReport]:
    """Loads files, folders, URLs and `rdflib.Graph`s, all or nothing, and reports on each knowledge base they went to.

    Without `name`, DBpedia goes to "dbpedia", UMLS to "umls", and anything else is named after its file or folder.
    The files join what the knowledge base holds, unless `replace` starts it afresh. `strict` refuses a file for one
    bad line. `language` picks names by tag, such as "en" or "de", and `vocabularies` picks UMLS sources by SAB.
    """
    from kbgraph.loader.file_loading import load_files
    from kbgraph.loader.formats.reading import Options
    from kbgraph.loader.store.building import building

    given = list(sources) if isinstance(sources, list | tuple) else [sources]
    files = [source for source in given if not (source == STARTER and not Path(STARTER).exists())]
    languages = tuple(code.lower() for code in _words(language))
    if not given:
        raise InputError("Name a file, folder or URL to load.")
    if not languages or not all(re.fullmatch(r"[a-z]{2,3}(-[a-z0-9]+)*", code) for code in languages):
        raise InputError(f"{','.join(languages)!a} is not a language code. Give one such as en or de.")
    if name is not None and (files or name != STARTER):
        check_name(name)
    if name not in (None, STARTER) and not files:
        raise InputError("The starter cannot be loaded under another name. Leave out --name.")
    reports = []
    if files:
        options = Options(strict, languages, frozenset(sab.upper() for sab in _words(vocabularies)))
        with building(graph, reporter) as builder:
            reports += load_files(builder, files, name, replace, options, reporter)
    if len(files) < len(given):
        reports.append(load_starter(graph, reporter))
    return reports


def _words(values: str | Iterable[str]) -> list[str]:
    return (values if isinstance(values, str) else " ".join(values)).replace(",", " ").split()


def load_starter(graph: Graph, reporter: Reporter = SILENT) -> LoadReport:
    """Builds the starter and stores it in the graph, in place of any earlier one."""
    from kbgraph.loader.starter.sources import LICENCE, VERSION

    records = starter_records(reporter)
    report = load_records(graph, STARTER, records, version=VERSION, licence=LICENCE, recipe=RECIPE, reporter=reporter)
    return dataclasses.replace(report, outcome="updated") if report.outcome == "started afresh" else report


def load_records(
    graph: Graph,
    name: str,
    records: Iterable[Record],
    *,
    version: str,
    licence: str,
    recipe: str | None = None,
    reporter: Reporter = SILENT,
) -> LoadReport:
    """Replaces a knowledge base with these records, all or nothing.

    `recipe` names how they are made. If the knowledge base already has that recipe, they are not even read.
    """
    from kbgraph.loader.formats.reading import read_records
    from kbgraph.loader.store.building import Plan, building

    with building(graph, reporter) as builder:
        old = builder.stored.get(name)
        if recipe is None or old is None or old.entry.recipe != recipe:
            builder.publish([Plan(name, (read_records(records, version, licence, builder.work),), recipe)])
        return builder.report(name, old, afresh=True)


def unload(graph: Graph, name: str, reporter: Reporter = SILENT) -> None:
    """Removes one knowledge base. The starter then stays away, even if it was never loaded."""
    from kbgraph.loader.store.building import building

    with building(graph, reporter) as builder:
        if name not in builder.stored and name != STARTER:
            loaded = f"These are: {', '.join(sorted(builder.stored))}" if builder.stored else "None is"
            raise InputError(f"No knowledge base named {name!r} is loaded. {loaded}.")
        builder.unload(name)


def was_unloaded(graph: Graph, name: str) -> bool:
    """Whether the user unloaded this knowledge base, and has not loaded it since."""
    return bool(graph.run("load/was_unloaded", name=name))


def upgrade(graph: Graph, knowledge_bases: Iterable[KnowledgeBase], reporter: Reporter = SILENT) -> bool:
    """Rebuilds those knowledge bases that have an older format or normalisation, from the records kept in the graph.

    Returns whether there were any, in which case the catalogue must be read again.
    """
    due = {kb.name for kb in knowledge_bases if _is_stale(kb)}
    if not due:
        return False
    from kbgraph.loader.store.building import Plan, building

    with building(graph, reporter) as builder:
        stale = [kb for name, kb in builder.stored.items() if name in due and _is_stale(kb.entry)]
        for kb in stale:
            reporter.say(f"Bringing {kb.entry.name} up to date with this version of kbgraph. This happens once.")
        builder.publish([Plan(kb.entry.name, kb.parts, kb.entry.recipe) for kb in stale], force=True)
    return True


def _is_stale(kb: KnowledgeBase) -> bool:
    kb.check_format()
    return (kb.format, kb.normalisation) != (FORMAT_VERSION, NORMALISATION_VERSION)
