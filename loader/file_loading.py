"""A load of files, from the paths given to the report."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from kbgraph.common.errors import InputError
from kbgraph.common.progress import Reporter
from kbgraph.loader.formats.reading import Options, read_source
from kbgraph.loader.inputs.sources import UMLS_TABLES, Source, find_sources
from kbgraph.loader.manifest import Part, check_name, revise
from kbgraph.loader.reports import FileReport, LoadReport
from kbgraph.loader.store.bookkeeping import Stored
from kbgraph.loader.store.building import Builder, Plan


def load_files(
    builder: Builder, given: Iterable[Any], chosen: str | None, afresh: bool, options: Options, reporter: Reporter
) -> list[LoadReport]:
    """Reads the files, works out what each knowledge base is now made of, and publishes those that changed."""
    with ExitStack() as archives:
        sources = find_sources(given, builder.work, archives, reporter)
        if options.vocabularies and not any(source.format in UMLS_TABLES for source in sources):
            raise InputError("--source picks vocabularies of UMLS, and these are not UMLS files. Leave it out.")
        title = f"Reading {len(sources)} files" if len(sources) > 1 else f"Reading {sources[0].location}"
        with reporter.task(title, sum(source.size for source in sources), "bytes") as advance:
            read = [read_source(source, options, builder.work, advance) for source in sources]

    before = dict(builder.stored)
    names = [chosen] * len(read) if chosen else _default_names(sources, read, before)
    groups = defaultdict(list)
    for name, file in zip(names, read, strict=True):
        groups[check_name(name)].append(file)
    plans, files = [], {}
    for name, group in groups.items():
        if afresh and not any(part.records for part, _ in group):
            raise InputError(f"{group[0][0].origin} holds nothing to keep, so it cannot replace {name}.")
        held = before[name].parts if name in before and not afresh else ()
        full = {part.slot for part in held if part.records}
        if emptied := [part.location for part, report in group if not report.statements and part.slot in full]:
            raise InputError(
                f"{emptied[0]} is now empty of records, as a failed download or export leaves a file. Mend it, or "
                f"load the files that {name} should keep with --replace."
            )
        parts, outcomes, removed = revise(held, [part for part, _ in group])
        if name in before or any(part.records for part in parts):
            plans.append(Plan(name, tuple(parts)))
        files[name] = [
            replace(report, outcome="ignored" if outcome in ("added", "duplicate") and not part.records else outcome)
            for (part, report), outcome in zip(group, outcomes, strict=True)
        ] + removed
    builder.publish(plans, force=afresh)
    return [builder.report(name, before.get(name), afresh, files[name]) for name in groups]


def _default_names(
    sources: Sequence[Source], read: Sequence[tuple[Part, FileReport]], stored: Mapping[str, Stored]
) -> list[str]:
    """The knowledge base for each file: `dbpedia` or `umls`, else the one that it went to before, else its own name."""
    parts = [(name, part) for name, kb in sorted(stored.items()) for part in kb.parts]
    by_location = {part.location: name for name, part in parts}
    by_digest = {part.digest: name for name, part in parts if part.records}
    names = [
        part.family
        if part.family in ("dbpedia", "umls")
        else by_location.get(part.location) or by_digest.get(part.digest) or (source.stem if part.records else None)
        for source, (part, _) in zip(sources, read, strict=True)
    ]
    # A file with nothing to keep is reported with the files beside it.
    company = next(filter(None, names), None)
    return [name or company or source.stem for name, source in zip(names, sources, strict=True)]
