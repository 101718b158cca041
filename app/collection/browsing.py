"""The ready queries, and addresses that open Neo4j Browser with one in its editor."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from kbgraph.collection.literals import with_values
from kbgraph.common.errors import InputError

if TYPE_CHECKING:
    from kbgraph.cypher.graph import Graph

_NEIGHBOURS_DRAWN = 10


class Ready(StrEnum):
    """A ready query. Each is the file `cypher/queries/explore/NAME.cypher`."""

    PATHS = "paths"
    NEIGHBOURHOOD = "neighbourhood"
    COHERENCE = "coherence"
    ACROSS = "across"
    QUESTIONS = "questions"
    SAVED = "saved"
    SAMPLE = "sample"

    @property
    def least_concepts(self) -> int:
        """How many concepts it needs. One that needs none takes none."""
        return {Ready.SAVED: 0, Ready.SAMPLE: 0, Ready.COHERENCE: 2}.get(self, 1)


def ready_query(graph: "Graph", query: Ready, ids: Sequence[str] = (), kbs: Sequence[str] | None = None) -> str:
    """The query with its values and the loads in use written in, ready to paste. Only `across` looks beyond `kbs`."""
    from kbgraph.cypher.catalogue import knowledge_bases
    from kbgraph.cypher.graph import NO_LOAD, query_text

    name = f"explore/{query}"
    loads = [kb.load for kb in knowledge_bases(graph) if not kbs or kb.name in kbs or query is Ready.ACROSS]
    if query is Ready.SAMPLE:
        text = "UNION ALL\n".join(query_text(name, load) for load in loads or [NO_LOAD])
    else:
        text = query_text(name, loads)
    return with_values(text, {"ids": ids, "limit": _NEIGHBOURS_DRAWN})


def username(graph: "Graph") -> str:
    from kbgraph.cypher.connection import own_username
    from kbgraph.cypher.server.settings import USERNAME

    return USERNAME if graph.password_file else own_username()


def check_browser_url(url: str | None) -> None:
    if url and not re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d+)?([/?]\S*)?", url):
        raise InputError(f"{url!r} is not a web address. Give one such as http://localhost:7474/browser/.")


def browser_address(graph: "Graph", cypher: str, url: str | None = None) -> str | None:
    """An address that opens Neo4j Browser with `cypher` in its editor, or None if it is not known where Browser is.

    `url` says where Browser is. Its own query parameters are kept.
    """
    if not (url := url or graph.browser_url):
        return None
    page = urlsplit(url)
    request = {"connectURL": graph.uri.replace("://", f"://{quote(username(graph))}@", 1)}
    # Browser may switch before it has listed the databases, and then shows an error, so the default goes unnamed.
    if graph.database not in (None, "neo4j"):
        request["db"] = str(graph.database)
    request |= dict(parse_qsl(page.query), cmd="edit", arg=cypher)
    return page._replace(query=urlencode(request, quote_via=quote)).geturl()
