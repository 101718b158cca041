"""The `browse` command."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kbgraph.cli.console import REPORTER, say
from kbgraph.cli.jobs import Inputs
from kbgraph.cli.options import ColumnOption, KbOption, TextOption
from kbgraph.collection.browsing import Ready, browser_address, check_browser_url, ready_query, username
from kbgraph.common.errors import InputError, ServerError
from kbgraph.connecting import connect
from kbgraph.cypher.browser_style import style_command
from kbgraph.inputs import Columns
from kbgraph.results import Document

if TYPE_CHECKING:
    from kbgraph.api import Connection

_FILE_NAME = re.compile(r".*\.(txt|jsonl|ndjson|csv|tsv|xlsx|parquet)", re.IGNORECASE)


def browse(
    subjects: Annotated[
        list[str] | None, typer.Argument(metavar="[WHAT]...", help="Files, concept ids, a term or a text.")
    ] = None,
    text: TextOption = None,
    column: ColumnOption = None,
    query: Annotated[Ready | None, typer.Option(help="A ready query. By default, the one that suits WHAT.")] = None,
    style: Annotated[bool, typer.Option("--style", help="Open kbgraph's style, for your own server.")] = False,
    kb: KbOption = None,
    url: Annotated[
        str | None,
        typer.Option(envvar="KBGRAPH_BROWSER_URL", help="Neo4j Browser's address, if your own server has another."),
    ] = None,
) -> None:
    """Open Neo4j Browser on some concepts and the paths between them. No text is stored.

    \b
    kbgraph browse examples/question.txt
    kbgraph browse heart attack
    kbgraph browse MESH:D001249 MESH:D003371 --query coherence
    kbgraph browse pain --query questions
    """
    check_browser_url(url)
    given = bool(subjects) or text is not None
    if style and (given or query):
        raise InputError("--style goes alone: Browser takes one command at a time.")
    if query and given != bool(query.least_concepts):
        need = "takes no" if given else "needs a"
        raise InputError(f"The query {query} {need} file, text, term or concept id.")
    files = [Path(subject) for subject in subjects or () if _is_file(subject)]
    words = [subject for subject in subjects or () if not _is_file(subject)]
    inputs = Inputs(files, text, Columns(column)) if files or text is not None else None
    with connect(reporter=REPORTER) as connection:
        graph = connection.graph
        if not (url or graph.browser_url):
            raise ServerError(f"Cannot tell where Neo4j Browser is for {graph.uri}. Give its address with --url.")
        if kb:
            connection.prepare(kb)  # A mistyped name must not pass for an empty graph.
        ids = _named(connection, words, kb)
        if inputs:
            ids += _mentioned(connection.link_many(inputs, kbs=kb))
        ids = _drawable(ids, query) if given else []
        command = style_command() if style else ready_query(graph, query or _suitable(connection, ids), ids, kb)
        address = browser_address(graph, command, url)
        password = f"the password in {graph.password_file}" if graph.password_file else "your password"
        print(address, flush=True)
        opening = "In the page that has opened," if address and _open(address) else "Open that address in a browser,"
        say(f"{opening} sign in as {username(graph)} with {password}, and press ▶ to run the query at the top.")
    if inputs:
        inputs.finish()


def _is_file(subject: str) -> bool:
    """A missing file must be reported as one, not read as a question. `os.path` takes a text of any length."""
    return subject == "-" or os.path.exists(subject) or bool(_FILE_NAME.fullmatch(subject))  # noqa: PTH110


def _named(connection: "Connection", words: Sequence[str], kbs: Sequence[str] | None) -> list[str]:
    """The concepts of ids, and of the other words as one term or, failing that, as a text."""
    from kbgraph.collection.naming import CURIE, concepts_named, concepts_of_id

    if not words:
        return []
    connection.prepare(kbs)
    ids = [found for id_ in filter(CURIE.fullmatch, words) for found in concepts_of_id(connection, id_, kbs)]
    if rest := " ".join(word for word in words if not CURIE.fullmatch(word)):
        ids += concepts_named(connection, rest, kbs) or _mentioned([connection.link(rest, kbs=kbs)])
    return ids


def _mentioned(documents: Iterable[Document]) -> list[str]:
    """Topics first, then by frequency."""
    topics: Counter[str] = Counter()
    mentions: Counter[str] = Counter()
    for entity in (entity for document in documents for entity in document.entities):
        for concept in entity.concepts:
            topics[concept.id] += entity.topic
            mentions[concept.id] += 1
    return sorted(mentions, key=lambda id_: (-topics[id_], -mentions[id_]))


def _drawable(ids: Sequence[str], query: Ready | None) -> list[str]:
    from kbgraph.collection.exploring import MOST_CONCEPTS

    distinct = list(dict.fromkeys(ids))
    if not distinct:
        raise InputError("No concept was found in that. `kbgraph lookup` shows what comes close to a term.")
    if query and len(distinct) < query.least_concepts:
        raise InputError(f"The query {query} needs {query.least_concepts} concepts, and only one was found.")
    if len(distinct) > MOST_CONCEPTS:
        say(f"Showing {MOST_CONCEPTS} of {len(distinct):,} concepts: topics first, then the commonest.")
    return distinct[:MOST_CONCEPTS]


def _suitable(connection: "Connection", ids: Sequence[str]) -> Ready:
    from kbgraph.collection.exploring import paths_between
    from kbgraph.collection.saving import saved_count

    if ids:
        kbs = [concept.kb for concept in paths_between(connection.graph, ids).concepts if concept.id in ids]
        # With one concept in each knowledge base, there are no paths to speak of.
        return Ready.NEIGHBOURHOOD if len(set(kbs)) == len(kbs) else Ready.PATHS
    if saved_count(connection.graph):
        return Ready.SAVED
    if not connection.knowledge_bases():
        say("The graph is empty. `kbgraph load starter` gives it something to show.")
    return Ready.SAMPLE


def _open(address: str) -> bool:
    import webbrowser

    # Without a desktop, Python would start a text browser, which cannot show the page.
    desktop = sys.platform in ("darwin", "win32") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    return desktop and webbrowser.open(address)
