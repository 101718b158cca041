"""Keeps NumPy's BLAS to one thread while a batch is linked.

The matrices are too small to gain from more, and idle BLAS threads spin: they would keep every core busy, Neo4j's too.
"""

import threading
from contextlib import ExitStack
from functools import cached_property

from threadpoolctl import ThreadpoolController


class _OneThread:
    """The limit is the whole process's, so the first thread to enter sets it, and the last to leave lifts it."""

    def __init__(self) -> None:
        self._lock, self._inside, self._limit = threading.Lock(), 0, ExitStack()

    @cached_property
    def _libraries(self) -> ThreadpoolController:
        return ThreadpoolController()

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._limit.enter_context(self._libraries.limit(limits=1, user_api="blas"))
            self._inside += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._limit.close()


ONE_BLAS_THREAD = _OneThread()
