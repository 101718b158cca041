"""The `saved` and `forget` commands."""

import json
import sys
from contextlib import closing
from dataclasses import asdict
from typing import Annotated

import typer

from kbgraph.cli.console import REPORTER, say
from kbgraph.cli.options import FormatOption, ListingFormat
from kbgraph.common.characters import printable
from kbgraph.common.errors import InputError

_SHOWN = 60


def saved(output_format: FormatOption = ListingFormat.TEXT) -> None:
    """List the documents that `link --save` stored: key, id and the start of the text.

    \b
    kbgraph saved
    kbgraph saved --format jsonl > saved.jsonl
    """
    from kbgraph.collection.saving import SHORT_KEY, saved_documents
    from kbgraph.cypher.connection import open_graph

    document = None
    with closing(open_graph(REPORTER)) as graph:
        for document in saved_documents(graph):
            if output_format == ListingFormat.JSONL:
                sys.stdout.write(json.dumps(asdict(document)) + "\n")
            else:
                start = document.text[:_SHOWN] + ("…" if len(document.text) > _SHOWN else "")
                cells = document.key[:SHORT_KEY], document.id or "-", start
                print("  ".join(" ".join(printable(cell).split()) for cell in cells))
    if document is None:
        say("No document is saved. `kbgraph link --save` saves some.")


def forget(
    ids: Annotated[list[str] | None, typer.Argument(help="Ids or keys, as `kbgraph saved` lists them.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Delete every saved document.")] = False,
) -> None:
    """Delete saved documents from the graph. An id deletes every document that has it.

    \b
    kbgraph forget examples/question.txt
    kbgraph forget --all
    """
    if bool(ids) == everything:
        raise InputError("Give either the ids of saved documents or --all. `kbgraph saved` lists them.")
    from kbgraph.collection.saving import forget_all_documents, forget_documents
    from kbgraph.cypher.connection import open_graph

    with closing(open_graph(REPORTER)) as graph:
        deleted = forget_documents(graph, ids) if ids else forget_all_documents(graph)
    print(f"Deleted {deleted:,} saved document{'' if deleted == 1 else 's'}.")
