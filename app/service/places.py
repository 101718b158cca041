"""Bounds the number and the bytes of the requests in hand, without letting stalled uploads keep others out."""

import asyncio

from starlette.exceptions import HTTPException

Place = asyncio.Timeout
"""A request is known by the deadline for its body. Bringing that deadline forward ends the upload."""


def overloaded() -> HTTPException:
    return HTTPException(429, "Too many requests are waiting. Try again in a second.", {"Retry-After": "1"})


class Places:
    """A request holds only the bytes that have arrived, and its place is safe only once its body is whole.

    When room runs out, the unfinished upload that has been silent for longest loses its place.
    """

    def __init__(self, most_requests: int, most_bytes: int) -> None:
        self._most_requests, self._most_bytes = most_requests, most_bytes
        self._uploading: dict[Place, int] = {}  # In the order in which their latest bytes arrived.
        self._received: dict[Place, int] = {}

    def begin_upload(self, place: Place, declared_bytes: int) -> None:
        self._check_room(declared_bytes)
        self._hold(place, 0)

    def continue_upload(self, place: Place, bytes_so_far: int) -> None:
        if self._uploading.pop(place, None) is None:
            raise overloaded()
        self._check_room(bytes_so_far)
        self._hold(place, bytes_so_far)

    def finish_upload(self, place: Place) -> None:
        self._received[place] = self._uploading.pop(place)

    def is_uploading(self, place: Place) -> bool:
        return place in self._uploading

    def release(self, place: Place) -> None:
        self._uploading.pop(place, None)
        self._received.pop(place, None)

    def _check_room(self, size: int) -> None:
        """Refuse a request that would not fit even if every unfinished upload were ended."""
        if not self._fits(size, self._received):
            raise overloaded()

    def _hold(self, place: Place, size: int) -> None:
        while not self._fits(size, self._received, self._uploading):
            stalled = next(iter(self._uploading))
            del self._uploading[stalled]
            if not stalled.expired():
                stalled.reschedule(asyncio.get_running_loop().time())
        self._uploading[place] = size

    def _fits(self, size: int, *groups: dict[Place, int]) -> bool:
        held_bytes = sum(sum(group.values()) for group in groups)
        return sum(map(len, groups)) < self._most_requests and held_bytes + size <= self._most_bytes
