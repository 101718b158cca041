"""The one process pool: it calls a function on many tasks, and its workers never outlive their parent."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, Generic, Self, TypeVar

import loky

from kbgraph.common.errors import KbgraphError

Task = TypeVar("Task")
Result = TypeVar("Result")

_TASKS_AHEAD = 2
"""Tasks in hand for each worker. This bounds what waits in memory behind a slow one."""
# The workers fill the cores, so threads of their own would only compete.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")


class WorkerLostError(KbgraphError):
    """A worker process was killed."""


def cores() -> int:
    """How many cores this process may use, within a container's limit too."""
    return int(loky.cpu_count())


def _exit_when_closed(lifeline: Any) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv()
    os._exit(1)


def _serve(function: Callable[[Any], Any], pipe: Any, lifeline: Any, inherited: list[Any]) -> None:
    # Ctrl-C reaches every process, and the parent deals with it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Only the parent keeps the other end of the lifeline, so it closes however the parent ends, even in mid-task.
    for end in inherited:
        end.close()
    threading.Thread(target=_exit_when_closed, args=(lifeline,), daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            task = pipe.recv()
            try:
                pipe.send((function(task), None))
            except Exception as error:
                error.add_note(f"In a worker process:\n{''.join(traceback.format_tb(error.__traceback__))}")
                pipe.send((None, error))


class Workers(Generic[Task, Result]):
    """A context manager for `count` processes, each with its own copy of `function`. Threads may share it.

    Workers are new interpreters that do not run the caller's script again, so `function` must be picklable. With
    `fork`, on Linux they start as copies of this process, with every import and model in place. That is safe only in
    a process that kbgraph owns.
    """

    def __init__(self, count: int, function: Callable[[Task], Result], *, fork: bool = False) -> None:
        self._count, self._function, self._fork = count, function, fork and sys.platform == "linux"
        self._processes: list[Any] = []
        self._idle: SimpleQueue[Any] = SimpleQueue()
        # A thread waits on each busy worker, so the workers go on while the caller is busy with a result.
        self._threads = ThreadPoolExecutor(count)

    def __enter__(self) -> Self:
        context: Any = multiprocessing.get_context("fork") if self._fork else loky.backend.get_context("loky")
        process = context.Process if self._fork else partial(context.Process, env=_ONE_THREAD)
        if self._fork:
            gc.freeze()  # Otherwise the collector's first pass copies every shared page.
        lifeline, self._alive = context.Pipe(duplex=False)
        with lifeline:
            for _ in range(self._count):
                ours, theirs = context.Pipe()
                with theirs:
                    arguments = self._function, theirs, lifeline, [self._alive] if self._fork else []
                    self._processes.append(process(target=_serve, args=arguments, daemon=True))
                    self._processes[-1].start()
                self._idle.put(ours)
        return self

    def __exit__(self, *exception: object) -> None:
        for process in self._processes:
            process.terminate()
        self._alive.close()
        for process in self._processes:
            process.join()
        self._threads.shutdown(cancel_futures=True)
        while not self._idle.empty():
            self._idle.get().close()

    def map(self, tasks: Iterable[Task]) -> Iterator[Result]:
        """The results in the order of the tasks, which are read lazily. A task's exception is raised in its turn."""
        pending: deque[Future[Result]] = deque()
        for task in tasks:
            pending.append(self._threads.submit(self._call, task))
            if len(pending) == _TASKS_AHEAD * self._count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def _call(self, task: Task) -> Result:
        pipe = self._idle.get()
        try:
            pipe.send(task)
            result, error = pipe.recv()
        except (EOFError, OSError):
            raise WorkerLostError("A worker process ended early, perhaps for lack of memory.") from None
        finally:
            self._idle.put(pipe)
        if error:
            raise error
        return result
