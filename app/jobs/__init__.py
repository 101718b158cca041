"""Long jobs: texts in, batch by batch on the machine's cores, and results out in order."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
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
from kbgraph.outputs import Format
from kbgraph.runtime.batches import Batch, Text, batches

T = TypeVar("T")
Progress = Callable[[int], AbstractContextManager[Callable[[int], None]]]
"""Takes the number of texts done before, and gives a function to call with each new number."""

_WORTH_WORKERS = 3
"""With fewer batches than this, filling each worker's caches costs more than a second core gives."""
_MOST_WORKERS = 16
_TRIES = 3
_PATIENCE = 120
"""Seconds to wait for a server that has stopped answering."""


@dataclass(frozen=True, slots=True)
class Job:
    """What to do with each batch. It goes to the workers, so all of it must be picklable.

    `settings` is whatever decides the results, by the name that a user knows it by.
    """

    connect: Callable[..., Connection]
    work: Callable[[Connection, Sequence[Text]], Sequence[Any]]
    form: Format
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


def _chunk(job: Job, connection: Connection, reporter: Reporter, batch: Batch) -> bytes:
    work = partial(job.work, connection, list(zip(*batch, strict=True)))
    return job.form.encode(patiently(work, connection.knowledge_bases, reporter))


@contextmanager
def _in_worker(job: Job, reporter: Reporter) -> Iterator[Callable[[Batch], bytes]]:
    with patiently(job.connect, reporter=reporter) as connection:
        yield partial(_chunk, job, connection, reporter)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
        if isinstance(output, OutputFile):
            loads = {"version of the knowledge bases": [kb.load for kb in connection.prepare(job.kbs)]}
            checkpoint = stack.enter_context(output.opened({**job.settings, **loads}))
            if checkpoint.texts:
                if tally.add(islice(stream, checkpoint.texts))[1] != checkpoint.input_digest:
                    raise output.refusal("it was begun on other texts")
                reporter.say(f"Resuming {output.path} after {checkpoint.texts:,} texts.")
        rest = batches(stream)
        count = workers or min(_cores(), _MOST_WORKERS)
        first = list(islice(rest, max(count, _WORTH_WORKERS)))
        todo = chain(first, rest)
        # Options are checked, and models read, before anything is written and before the workers are forked.
        if len(first) > 1 or output or job.form.head:
            connection.prepare(job.kbs)
            job.work(connection, [])
        if count > 1 and len(first) >= (2 if workers else _WORTH_WORKERS):
            from kbgraph.jobs.workers import Workers

            connection.close()
            done = stack.enter_context(Workers(min(count, len(first)), partial(_in_worker, job, reporter))).map(todo)
        else:
            done = ((batch, _chunk(job, connection, reporter, batch)) for batch in todo)
        show = stack.enter_context(progress(tally.texts)) if progress and len(first) > 1 else lambda texts: None

        def counted() -> Iterator[tuple[int, str, bytes]]:
            for batch, chunk in done:
                yield *tally.add(zip(*batch, strict=True)), chunk
                show(tally.texts)

        if isinstance(output, OutputFile):
            output.write(counted())
        else:
            write_stream((chunk for _, _, chunk in counted()), job.form, output)
    return tally.texts
