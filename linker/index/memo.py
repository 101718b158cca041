"""A bounded cache for work that is done many items at a time. It lives in memory only."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class BatchMemo(Generic[K, V]):
    """Keeps two generations of at most about `size` items each, so what is asked often stays.

    Threads may share it: a generation only ever grows, and at worst an item is computed twice.
    """

    def __init__(self, compute: Callable[[list[K]], Mapping[K, V]], size: int) -> None:
        self._compute, self._size = compute, size
        self._young: dict[K, V] = {}
        self._old: dict[K, V] = {}

    def get(self, keys: Iterable[K]) -> dict[K, V]:
        if len(self._young) > self._size:
            self._young, self._old = {}, self._young
        young, old = self._young, self._old
        wanted = dict.fromkeys(keys)
        missing = []
        for key in wanted:
            if key not in young:
                if key in old:
                    young[key] = old[key]
                else:
                    missing.append(key)
        if missing:
            young.update(self._compute(missing))
        return {key: young[key] for key in wanted}
