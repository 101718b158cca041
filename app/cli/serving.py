"""The `serve` command."""

import gc
import logging
import os
from typing import Annotated

import typer

from kbgraph.cli.console import REPORTER, say
from kbgraph.cli.options import AnalyzerName, AnalyzerOption, KbOption, ModelOption
from kbgraph.connecting import connect


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, typer.Option(help="Beyond loopback, KBGRAPH_TOKEN must be set.")] = "127.0.0.1",
    kb: KbOption = None,
    model: ModelOption = None,
    analyzer: AnalyzerOption = AnalyzerName.BUILTIN,
    browser_url: Annotated[
        str | None, typer.Option(envvar="KBGRAPH_BROWSER_URL", help="Where the page's users reach Neo4j Browser.")
    ] = None,
    saved: Annotated[
        bool, typer.Option("--saved", help="Answer /find, /count and /similar, which give out saved texts.")
    ] = False,
) -> None:
    """Serve linking over HTTP, with a page to try it on.

    \b
    kbgraph serve
    kbgraph serve --port 8080 --kb umls
    KBGRAPH_TOKEN=$(cat token.txt) kbgraph serve --host 0.0.0.0
    """
    from kbgraph.collection.browsing import check_browser_url
    from kbgraph.service.access import TOKEN_VARIABLE, check_exposure
    from kbgraph.service.application import create_application
    from kbgraph.service.listening import address_of, http_server, reserve

    token = os.environ.get(TOKEN_VARIABLE, "").strip() or None
    check_exposure(host, token)
    check_browser_url(browser_url)
    logging.basicConfig(level=logging.ERROR, format="%(asctime)s %(message)s", handlers=[_log_handler()])
    with reserve(host, port) as listener, connect(model=model, analyzer=analyzer, reporter=REPORTER) as connection:
        # This loads the starter, the models and the speller, so that no request waits for them.
        connection.link("Is athsma inherited?", kbs=kb)
        if saved:
            connection.similar("Is asthma inherited?", kbs=kb)  # This downloads its model, and indexes the texts.
        server = http_server(create_application(connection, kbs=kb, token=token, browser_url=browser_url, saved=saved))
        gc.freeze()  # Collections would otherwise walk all of that, with every request waiting.
        listener.listen()
        address = address_of(listener)
        say(f"Serving at {address}, with the API's docs at {address}/docs. Ctrl+C stops it.")
        server.run([listener])


def _log_handler() -> logging.Handler:
    """Takes only the service's own lines and Uvicorn's. The driver's can quote a query's parameters."""
    handler = logging.StreamHandler()
    handler.addFilter(lambda record: record.name.startswith(("kbgraph", "uvicorn")))
    return handler
