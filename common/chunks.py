"""Lets a stream of chunks be read as a file."""

import io
from collections.abc import Iterable
from typing import Any


class _ChunkReader(io.RawIOBase):
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._left = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._left = self._left or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._left))
        buffer[:size], self._left = self._left[:size], self._left[size:]
        return size


def as_file(chunks: Iterable[bytes]) -> io.BufferedReader:
    """Chunks as a file, for parsers that read one."""
    return io.BufferedReader(_ChunkReader(chunks), 1 << 16)
