"""The command line: one module for each group of commands."""

import gc
import sys

import typer

from kbgraph.cli import (
    browsing,
    counting,
    finding,
    linking,
    loading,
    saved,
    server,
    serving,
    similar,
    terms,
    training,
    votes,
)
from kbgraph.cli.console import say
from kbgraph.cli.startup import tune_process
from kbgraph.common.errors import KbgraphError
from kbgraph.cypher.importing import import_driver


def _application() -> typer.Typer:
    # A traceback with locals would print users' text.
    application = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)

    @application.callback()
    def kbgraph() -> None:
        """Link consumer health questions to concepts in Neo4j, and find their topics."""
        if "--help" not in sys.argv:
            import_driver()

    # Each owner registers its commands here.
    application.command()(linking.link)
    application.command()(linking.lookup)
    application.command()(linking.tag)
    application.command()(terms.terms)
    application.command()(votes.votes)
    application.command()(training.train)
    application.command()(training.evaluate)
    application.command()(loading.load)
    application.command()(loading.unload)
    application.command()(server.status)
    application.command()(server.stop)
    application.command()(serving.serve)
    application.command()(browsing.browse)
    application.command()(finding.find)
    application.command()(counting.count)
    application.command()(similar.similar)
    application.command()(saved.saved)
    application.command()(saved.forget)
    application.command()(saved.relink)
    return application


def _narrowed(application: typer.Typer) -> typer.Typer:
    """Typer builds a validator for each option of each command, so it is given only the command that was asked for."""
    commands = application.registered_commands
    asked = [one for one in commands if [one.name or getattr(one.callback, "__name__", "")] == sys.argv[1:2]]
    application.registered_commands = asked or commands
    return application


def main() -> None:
    """Run a command, and turn each foreseen failure into one line and a non-zero exit."""
    tune_process()
    try:
        _narrowed(_application())()
    except KbgraphError as error:
        say(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        say(f"Error: {error.strerror or error}{place}. Mend that and run the command again.")
        sys.exit(1)
    finally:
        gc.freeze()  # The last collection would take a tenth of a short command's time.
