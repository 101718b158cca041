"""The `saved` and `forget` commands."""

import sys
from contextlib import closing
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from kbgraph.cli.console import REPORTER, say
from kbgraph.cli.options import (
    CollectionOption,
    FormatOption,
    ListingFormat,
)
from kbgraph.common.characters import one_line
from kbgraph.common.errors import InputError
from kbgraph.connecting import connect
from kbgraph.outputs import json_line

if TYPE_CHECKING:
    from kbgraph.cypher.graph import Graph

_CHARACTERS_SHOWN = 60


def saved(
    collection: CollectionOption = None,
    collections: Annotated[bool, typer.Option("--collections", help="List the collections instead.")] = False,
    output_format: FormatOption = ListingFormat.TEXT,
) -> None:
    """List the documents that `link --save` stored: key, id, the start of the text, and collection.

    \b
    kbgraph saved --collections
    kbgraph saved --collection forum
    kbgraph saved --format jsonl > saved.jsonl
    """
    from kbgraph.collection.saving import saved_count
    from kbgraph.cypher.connection import open_graph

    as_json = output_format == ListingFormat.JSONL
    with closing(open_graph(REPORTER)) as graph:
        if not saved_count(graph):
            say("No document is saved. `kbgraph link --save` saves some.")
        elif collections:
            _list_collections(graph, as_json)
        else:
            _list_documents(graph, collection, as_json)


def _list_collections(graph: "Graph", as_json: bool) -> None:
    from kbgraph.collection.saving import collections
    from kbgraph.outputs import terminal

    if as_json:
        sys.stdout.buffer.writelines(json_line(asdict(collection)) for collection in collections(graph))
    else:
        rows = [(one.name, f"{one.texts:,}", ", ".join(one.tables)) for one in collections(graph)]
        sys.stdout.write(terminal.table(("Collection", "Texts", "From"), rows, terminal.screen()))


def _list_documents(graph: "Graph", collection: str | None, as_json: bool) -> None:
    from kbgraph.collection.records import SHORT_KEY
    from kbgraph.collection.saving import saved_documents

    for document in saved_documents(graph, collection):
        if as_json:
            sys.stdout.buffer.write(json_line(document.to_dict()))
        else:
            start = document.text[:_CHARACTERS_SHOWN] + "…" * (len(document.text) > _CHARACTERS_SHOWN)
            print("  ".join(map(one_line, (document.key[:SHORT_KEY], document.id or "-", start, document.collection))))


def forget(
    ids: Annotated[list[str] | None, typer.Argument(help="Ids or keys, as `kbgraph saved` lists them.")] = None,
    collection: CollectionOption = None,
    everything: Annotated[bool, typer.Option("--all", help="Delete every saved document.")] = False,
) -> None:
    """Delete saved documents, and erase them from the local server's files.

    \b
    kbgraph forget examples/question.txt
    kbgraph forget 101 102 --collection forum
    kbgraph forget --all --collection forum
    kbgraph forget --all
    """
    if bool(ids) == everything:
        raise InputError("Give either the ids of saved documents or --all. `kbgraph saved` lists them.")
    with connect(reporter=REPORTER) as kb:
        deleted = kb.forget(*ids, collection=collection) if ids else kb.forget_all(collection=collection)
        print(f"Deleted {deleted:,} saved document{'' if deleted == 1 else 's'}.")
        if not kb.graph.password_file:
            say("kbgraph cannot reach your own server's files. Its store, logs and backups may still hold the text.")
