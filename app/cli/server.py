"""The `status` and `stop` commands."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from kbgraph.cli.console import out, say
from kbgraph.cli.options import ReportFormat
from kbgraph.common.folders import home_folder

if TYPE_CHECKING:
    from kbgraph.cypher.status import Status


def status(format: Annotated[ReportFormat, typer.Option(help="For a person, or as JSON.")] = ReportFormat.TEXT) -> None:
    """Show what is running and which knowledge bases are loaded. Starts nothing.

    \b
    Examples:
      kbgraph status
      kbgraph status --format json
    """
    from kbgraph.cypher.status import current_status

    found = current_status()
    if format is ReportFormat.JSON:
        print(json.dumps(asdict(found), indent=2, default=str))
    else:
        _print_server(found)
        _print_knowledge_bases(found)


def stop() -> None:
    """Stop the local Neo4j. Its data stays, and the next command starts it again.

    \b
    Example:
      kbgraph stop
    """
    from kbgraph.cypher.connection import own_server_uri
    from kbgraph.cypher.server.local import LocalServer
    from kbgraph.cypher.status import remember

    server = LocalServer(home_folder())
    if running := server.running():
        remember(server, running)
    out.print("Stopped the local Neo4j." if server.stop() else "The local Neo4j is not running.")
    if own_server_uri():
        say("kbgraph does not stop the server that NEO4J_URI names.")


def _print_server(found: "Status") -> None:
    if found.running:
        state = f"running at {found.uri}" + ("" if found.local else " (your server, from NEO4J_URI)")
    else:
        state = "not running; the next command that needs it starts it"
    rows = {"Neo4j": state, "Browser": found.browser_url, "Password": found.password_file, "Data": found.home}
    for title, value in rows.items():
        if value:
            out.print(f"{title + ':':<10}{value}", soft_wrap=True)
    out.print()


def _print_knowledge_bases(found: "Status") -> None:
    from rich.table import Column, Table

    if found.knowledge_bases is None:
        out.print("The knowledge bases are listed once Neo4j runs.")
    elif not found.knowledge_bases:
        out.print("No knowledge base is loaded. Add one with `kbgraph load`.")
    else:
        counts = (Column(title, justify="right", no_wrap=True) for title in ("Concepts", "Names", "Relations"))
        table = Table(Column("Knowledge base", overflow="fold"), *counts, box=None, pad_edge=False)
        for kb in found.knowledge_bases:
            table.add_row(kb.name, f"{kb.concepts:,}", f"{kb.names:,}", f"{kb.relations:,}")
        if not found.running:
            out.print("When it last ran:")
        out.print(table)
        out.print()
        for kb in found.knowledge_bases:
            out.print(f"Version of {kb.name}: {kb.version}", soft_wrap=True)
