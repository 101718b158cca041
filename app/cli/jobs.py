"""What `link`, `tag` and `terms` share: their texts, their output, and the running of the job."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import typer
import xxhash

from kbgraph.cli.console import REPORTER, job_progress, say
from kbgraph.common.errors import InputError
from kbgraph.connecting import connect
from kbgraph.inputs import BadRecordsError, Columns, Item, Texts
from kbgraph.outputs import OutputFormat, is_stream

if TYPE_CHECKING:
    from kbgraph.api import Connection

_HOPELESS = 1_000
"""So many bad records before any good one mean a wrong file or option."""


class Corpus(Protocol):
    def __iter__(self) -> Iterator[Item]: ...

    def fraction_read(self) -> float | None: ...

    def finish(self) -> None: ...


class Inputs:
    """The texts that a command was given. Bad records are reported as they come, and fail the command at its end."""

    def __init__(
        self, files: list[Path] | None, text: str | None, columns: Columns | None = None, output: Path | None = None
    ) -> None:
        if not files and text is None:
            raise InputError('Give a file, "-" for standard input, or the text itself with --text.')
        self.bad = 0
        self._first: list[Item] = [] if text is None else [("text", text)]
        self._texts = Texts(files or [], self._report, columns or Columns(), output, REPORTER)
        self._rest = iter(self._texts)
        # Reading ahead refuses an unreadable file before any server starts.
        self._first += islice(self._rest, 1)
        if not self._first and self.bad:
            raise typer.Exit(1)
        if not self._first:
            say("The input holds no texts.")

    def _report(self, error: InputError) -> None:
        self.bad += error.count if isinstance(error, BadRecordsError) else 1
        say(f"Error: {error}")
        if self.bad == _HOPELESS and not self._first:
            say(f"Error: None of the first {_HOPELESS:,} records could be read. Check the file, and --column.")
            raise typer.Exit(1)

    def __iter__(self) -> Iterator[Item]:
        yield from self._first
        yield from self._rest

    def fraction_read(self) -> float | None:
        return self._texts.fraction_read()

    def finish(self) -> None:
        if self.bad > 1:
            say(f"{self.bad:,} records could not be read, and were left out.")
        if self.bad:
            raise typer.Exit(1)


def output_path(given: Path | None) -> Path | None:
    return None if given is None or str(given) in ("-", "/dev/stdout") else given


def file_digests(paths: list[Path]) -> list[str]:
    return sorted(xxhash.xxh3_64_hexdigest(path.read_bytes()) for path in paths if path.is_file())


@dataclass(frozen=True, slots=True)
class Pipeline:
    """The options that decide what the linker and the models make of a text."""

    kbs: list[str] | None
    models: list[Path] | None
    analyzer: str

    def connect(self, **options: Any) -> "Connection":

        return connect(model=self.models, analyzer=self.analyzer, **options)

    def settings(self) -> dict[str, object]:
        from importlib.metadata import version

        models = file_digests(self.models or [])
        options = {"--kb": sorted(set(self.kbs or ())), "--model": models, "--analyzer": self.analyzer}
        return {**options, "version of kbgraph": version("kbgraph")}


def run_job(
    inputs: Corpus,
    pipeline: Pipeline,
    work: Callable[..., Sequence[Any]],
    form: OutputFormat,
    settings: Mapping[str, object],
    *,
    output: Path | None,
    overwrite: bool,
    jobs: int | None,
) -> None:
    """`work` takes a connection and a batch. `settings` are the command's own options that decide its results."""
    from kbgraph.jobs import Job, run
    from kbgraph.jobs.destination import OutputFile
    from kbgraph.jobs.graph_state import GraphChangedError

    # PyTorch spreads over the cores by itself, and its threads do not survive a fork.
    jobs = 1 if pipeline.analyzer == "stanza" else jobs
    file = OutputFile(output, form, overwrite) if output and not is_stream(output) else None
    job = Job(pipeline.connect, work, form, {**settings, **pipeline.settings()} if file else {}, pipeline.kbs)
    # Results that scroll past on the terminal are their own sign of progress.
    hidden = not sys.stderr.isatty() or (sys.stdout.isatty() and not output and not form.pack)
    progress = None if hidden else partial(job_progress, inputs.fraction_read)
    try:
        texts = run(job, inputs, file or output, workers=jobs, reporter=REPORTER, progress=progress)
    except KeyboardInterrupt:
        if file:
            say(f"Stopped. Run the same command{' without --overwrite' * overwrite} to go on from here.")
        raise
    except GraphChangedError as error:
        raise GraphChangedError(f"{error} Add --overwrite to replace {output}.") if file else error from None
    if file:
        say(f"Wrote {output}: {texts:,} text{'s' * (texts != 1)}.")
    inputs.finish()
