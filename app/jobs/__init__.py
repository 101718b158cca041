"""Long jobs: texts in, batch by batch on the machine's cores, and results out in order."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

import xxhash

from kbgraph.api import Connection
from kbgraph.common.errors import ServerError
from kbgraph.common.progress import SILENT, Reporter
from kbgraph.jobs.destination import OutputFile, write_stream
from kbgraph.jobs.graph_state import GraphState
from kbgraph.outputs import OutputFormat
from kbgraph.runtime.batches import Batch, Text, batches

T = TypeVar("T")
Progress = Callable[[int], AbstractContextManager[Callable[[int], None]]]
"""Takes the number of texts done before, and gives a function to call with each new number."""

_BATCHES_WORTH_WORKERS = 3
"""With fewer batches than this, filling each worker's caches costs more than a second core gives."""
_MOST_WORKERS = 16
"""Beyond this, the one Neo4j that feeds the workers is the limit."""
_TRIES = 3
"""After failing this often on a server that answers, the work itself is at fault."""
_PATIENCE = 120
"""Seconds to wait for a server that has stopped answering."""


@dataclass(frozen=True, slots=True)
class Job:
    """What to do with each batch. It goes to the workers, so all of it must be picklable.

    `settings` is whatever decides the results, by the name that a user knows it by.
    """

    connect: Callable[..., Connection]
    work: Callable[[Connection, Sequence[Text]], Sequence[Any]]
    form: OutputFormat
    settings: Mapping[str, object]
    kbs: Sequence[str] | None = None


def patiently(work: Callable[[], T], probe: Callable[[], object] | None = None, reporter: Reporter = SILENT) -> T:
    """Do `work`, which must be harmless to repeat, and again once a restarting server is back.

    `probe` asks the server something simple. If it answers, and `work` still fails, waiting will not help.
    """
    deadline, answered = None, 0
    while True:
        try:
            return work()
        except ServerError:
            with suppress(ServerError):
                answered += probe is not None and probe() is not None
            if answered == _TRIES or (deadline and time.monotonic() > deadline):
                raise
        if not deadline:
            deadline = time.monotonic() + _PATIENCE
            reporter.say(f"Neo4j failed to answer. Trying again for up to {_PATIENCE} seconds.")
        time.sleep(0.5)


class _BatchRunner:
    """Turns a batch into its chunk of output. A worker is given no connection, and opens its own."""

    def __init__(self, job: Job, state: GraphState | None, reporter: Reporter, connection: Connection | None) -> None:
        self._job, self._state, self._reporter, self._connection = job, state, reporter, connection

    def __call__(self, batch: Batch) -> bytes:
        connection = self._connection = self._connection or patiently(self._job.connect, reporter=self._reporter)
        results = patiently(partial(self._results, connection, batch), connection.knowledge_bases, self._reporter)
        return self._job.form.encode(results)

    def _results(self, connection: Connection, batch: Batch) -> Sequence[Any]:
        with self._state.held(connection) if self._state else nullcontext():
            return self._job.work(connection, list(zip(*batch, strict=True)))


def _worker_count(asked: int | None, batch_count: int) -> int:
    if asked or batch_count < _BATCHES_WORTH_WORKERS:
        return asked or 1
    from kbgraph.common.workers import cores

    return min(cores(), _MOST_WORKERS)


def _in_workers(count: int, runner: _BatchRunner, todo: Iterator[Batch]) -> Generator[bytes, None, None]:
    from kbgraph.common.workers import WorkerLostError, Workers

    try:
        with Workers(count, runner, fork=True) as workers:
            yield from workers.map(todo)
    except WorkerLostError as error:
        raise WorkerLostError(f"{error} Run the command again with fewer --jobs.") from None


def _remembered(todo: Iterable[Batch]) -> tuple[Iterator[Batch], deque[Batch]]:
    """The batches, and a queue that gains each one as it is taken. `itertools.tee` would hold on to dozens."""
    taken: deque[Batch] = deque()

    def each() -> Iterator[Batch]:
        for batch in todo:
            taken.append(batch)
            yield batch

    return each(), taken


class _Tally:
    """The count and a digest of the texts so far, which do not depend on where batches end."""

    def __init__(self) -> None:
        self.texts, self._digest = 0, xxhash.xxh3_128()

    def add(self, items: Iterable[Text]) -> tuple[int, str]:
        for id_, text in items:  # type: ignore[str-unpack]
            self._digest.update(f"{id_!r} {len(text)} {text}".encode(errors="surrogatepass"))
            self.texts += 1
        return self.texts, self._digest.hexdigest()


def run(
    job: Job,
    texts: Iterable[Text],
    output: OutputFile | Path | None,
    *,
    workers: int | None = None,
    reporter: Reporter = SILENT,
    progress: Progress | None = None,
) -> int:
    """Writes the results to a file, a stream or standard output, and returns the number of texts."""
    stream, tally = iter(texts), _Tally()
    with ExitStack() as stack:
        connection = stack.enter_context(job.connect(reporter=reporter))
        state = None
        if isinstance(output, OutputFile):
            state = GraphState.read(connection, job.kbs)
            loads = {"version of the knowledge bases": list(state.loads.values())}
            checkpoint = stack.enter_context(output.opened({**job.settings, **loads}))
            if checkpoint.texts:
                if tally.add(islice(stream, checkpoint.texts))[1] != checkpoint.input_digest:
                    raise output.refusal("it was begun on other texts")
                reporter.say(f"Resuming {output.path} after {checkpoint.texts:,} texts.")
        rest = batches(stream)
        first = list(islice(rest, _BATCHES_WORTH_WORKERS))
        count = _worker_count(workers, len(first))
        first += islice(rest, max(count - len(first), 0))
        count = min(count, len(first))
        # Options are checked, and models read, before anything is written and before the workers are forked.
        # One batch for a plain stream needs none of that, and sees one state of the graph by itself.
        if len(first) > 1 or output or job.form.head or job.form.pack:
            state = state or GraphState.read(connection, job.kbs)
            job.work(connection, [])
        todo, sent = _remembered(chain(first, rest))
        if count > 1:
            connection.close()
            runner = _BatchRunner(job, state, reporter, None)
            chunks: Iterator[bytes] = stack.enter_context(closing(_in_workers(count, runner, todo)))
        else:
            chunks = map(_BatchRunner(job, state, reporter, connection), todo)
        show = stack.enter_context(progress(tally.texts)) if progress and len(first) > 1 else lambda texts: None

        def counted() -> Iterator[tuple[int, str, bytes]]:
            for chunk in chunks:
                yield *tally.add(zip(*sent.popleft(), strict=True)), chunk
                show(tally.texts)

        if isinstance(output, OutputFile):
            output.write(counted())
        else:
            write_stream((chunk for _, _, chunk in counted()), job.form, output)
    return tally.texts
