"""The command line: one module for each group of commands."""

import gc
import sys
from importlib import import_module

import typer

from kbgraph.cli.console import say
from kbgraph.cli.startup import tune_process
from kbgraph.common.errors import KbgraphError
from kbgraph.cypher.importing import import_driver

# Each command, in the order of --help, and the module that has a function of that name.
_MODULES = {
    "link": "linking",
    "lookup": "linking",
    "tag": "linking",
    "terms": "terms",
    "votes": "votes",
    "train": "training",
    "evaluate": "training",
    "load": "loading",
    "unload": "loading",
    "status": "server",
    "stop": "server",
    "serve": "serving",
    "browse": "browsing",
    "find": "finding",
    "count": "counting",
    "similar": "similar",
    "saved": "saved",
    "forget": "saved",
    "relink": "relinking",
}


def _application() -> typer.Typer:
    # A traceback with locals would print users' text.
    application = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)

    @application.callback()
    def kbgraph() -> None:
        """Link consumer health questions to concepts in Neo4j, and find their topics."""
        if "--help" not in sys.argv:
            import_driver()

    # Only the command that was asked for is imported.
    for name in [name for name in sys.argv[1:2] if name in _MODULES] or _MODULES:
        application.command()(getattr(import_module(f"kbgraph.cli.{_MODULES[name]}"), name))
    return application


def main() -> None:
    """Run a command, and turn each foreseen failure into one line and a non-zero exit."""
    tune_process()
    try:
        _application()()
    except KbgraphError as error:
        say(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        say(f"Error: {error.strerror or error}{place}. Mend that and run the command again.")
        sys.exit(1)
    finally:
        gc.freeze()  # The last collection would take a tenth of a short command's time.
