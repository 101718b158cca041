"""Joins concurrent requests into batches, since the pipeline's cost is mostly per batch."""

import asyncio
from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

from kbgraph.common.errors import KbgraphError
from kbgraph.runtime.batches import Text

Task = TypeVar("Task", bound=Hashable)

_LINGER_SECONDS = 0.002
"""How long to wait for one more request. It is short beside the fixed cost of a batch."""
_BATCH_CHARACTERS = 100_000
"""Requests are joined up to this size, so that a short one never waits long for the others in its batch."""


@dataclass(frozen=True, slots=True, eq=False)
class _Job(Generic[Task]):
    task: Task
    texts: Sequence[Text]
    characters: int
    answer: asyncio.Future[list[bytes]]


class Batcher(Generic[Task]):
    """Runs `work` in one thread, on the texts of all waiting requests that have the same task, oldest first.

    The gate, not the batcher, limits how many requests wait.
    """

    def __init__(self, work: Callable[[Task, Sequence[Text]], Iterable[bytes]]) -> None:
        self._work = work
        self._thread = ThreadPoolExecutor(1, "batches")
        self._waiting: dict[_Job[Task], None] = {}
        self._arrived = asyncio.Event()

    async def submit(self, task: Task, texts: Sequence[Text]) -> list[bytes]:
        """One result for each text."""
        characters = sum(len(text if isinstance(text, str) else text[1]) for text in texts)
        job = _Job(task, texts, characters, asyncio.get_running_loop().create_future())
        self._waiting[job] = None
        self._arrived.set()
        try:
            return await job.answer
        finally:
            self._waiting.pop(job, None)

    async def run(self) -> None:
        """Serve until cancelled."""
        expected = 1
        try:
            while True:
                await self._gather(expected)
                jobs = self._take()
                await self._answer(jobs)
                # Clients that have just been answered tend to ask again, and one lone client never waits.
                expected = len(jobs) + len(self._waiting)
        finally:
            self._thread.shutdown(wait=False)

    async def _gather(self, expected: int) -> None:
        """Wait for a request, and then for more while they keep arriving and fewer than expected are here."""
        with suppress(TimeoutError):
            while len(self._waiting) < max(expected, 1):
                self._arrived.clear()
                async with asyncio.timeout(_LINGER_SECONDS if self._waiting else None):
                    await self._arrived.wait()

    def _take(self) -> list[_Job[Task]]:
        jobs: list[_Job[Task]] = []
        characters = 0
        for job in list(self._waiting):
            if not jobs or (job.task == jobs[0].task and characters + job.characters <= _BATCH_CHARACTERS):
                jobs.append(job)
                characters += job.characters
                del self._waiting[job]
        return jobs

    async def _answer(self, jobs: Sequence[_Job[Task]]) -> None:
        if not jobs:
            return
        texts = [text for job in jobs for text in job.texts]
        loop = asyncio.get_running_loop()
        try:
            results = iter(await loop.run_in_executor(self._thread, lambda: list(self._work(jobs[0].task, texts))))
        except Exception as error:
            for job in jobs:
                if len(jobs) > 1 and not isinstance(error, KbgraphError):
                    await self._answer([job])  # One text that trips a fault must not fail its neighbours.
                elif not job.answer.done():
                    job.answer.set_exception(error)
        else:
            for job in jobs:
                own = list(islice(results, len(job.texts)))
                if not job.answer.done():
                    job.answer.set_result(own)
