"""The options that narrow `find`, `count` and `similar`."""

from typing import Annotated, Any

import typer

from kbgraph.common.errors import InputError
from kbgraph.common.vocabulary import QUESTION_TYPES

_PANEL = "Narrowing"

WhereOption = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN=VALUE", help="Only texts with this value. Repeatable.", rich_help_panel=_PANEL),
]
AsksOption = Annotated[
    str | None, typer.Option(help=f"Only texts that ask about: {', '.join(QUESTION_TYPES)}.", rich_help_panel=_PANEL)
]
TopicOption = Annotated[
    bool, typer.Option("--topic", help="Only mentions that are their text's topic.", rich_help_panel=_PANEL)
]
ExperiencerOption = Annotated[
    str | None, typer.Option(help="Only the writer's own (self) or someone else's (other).", rich_help_panel=_PANEL)
]
NegatedOption = Annotated[bool, typer.Option("--negated", help="Count denials too.", rich_help_panel=_PANEL)]
CypherOption = Annotated[bool, typer.Option("--cypher", help="Print the query for Neo4j Browser, and do not run it.")]


def _conditions(where: list[str] | None) -> dict[str, list[str]]:
    """Each column's values. A text needs one of them in every column."""
    values: dict[str, list[str]] = {}
    for name, equals, value in (condition.partition("=") for condition in where or ()):
        if not (name and equals):
            raise InputError("Write --where as COLUMN=VALUE, such as --where board=asthma.")
        values.setdefault(name, []).append(value)
    return values


def scope(
    collection: str | None,
    kb: list[str] | None,
    where: list[str] | None,
    asks: str | None,
    topic: bool,
    experiencer: str | None,
    negated: bool,
) -> dict[str, Any]:
    """The options, as the Python interface takes them."""
    texts = {"collection": collection, "where": _conditions(where), "asks": asks}
    return {**texts, "topic": topic, "experiencer": experiencer, "negated": negated, "kbs": kb}
