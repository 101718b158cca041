"""Erases deleted values from the files of the local server, while it is stopped.

Neo4j only marks a deleted record as free, and its transaction log holds all that was written lately. Community Edition
has no command that compacts a store. So this overwrites with zeros the bytes that no live value uses, and deletes the
log, which a cleanly stopped database does not need. It knows the record format of the Neo4j that `jars.tsv` pins.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kbgraph.common.errors import ServerError
from kbgraph.cypher.server import settings
from kbgraph.cypher.server.local import LocalServer

Bytes = NDArray[np.uint8]

_PAGE_BYTES = 8192
_PAGES_AT_ONCE = 2048

# A long string or array is a chain of records. Each begins with a word that has an in-use bit and its data's length.
_CHAIN_RECORD_BYTES, _CHAIN_HEADER_BYTES = 128, 8
_IN_USE_BIT, _LENGTH_MASK = 28, 0xFFFFFF

# A property record has a header and four blocks of 64 bits. A value takes one or more, and a zero block ends the list.
_PROPERTY_RECORD_BYTES, _PROPERTY_HEADER_BYTES, _BLOCKS = 41, 9, 4
_LONG, _DOUBLE, _SHORT_STRING, _SHORT_ARRAY = 6, 8, 11, 12
_BITS_PER_CHARACTER = np.array([8, 4, 4, 5, 5, 5, 6, 6, 6, 7, 8, 4, 4] + [64] * 19)  # by a short string's encoding


def _used_in_chain(records: Bytes) -> NDArray[np.int64]:
    """How many bytes of each record of a chain are in use."""
    header = np.ascontiguousarray(records[:, :4]).view(">u4")[:, 0].astype(np.int64)
    return _CHAIN_HEADER_BYTES + (header & _LENGTH_MASK) * (header >> _IN_USE_BIT & 1)


def _blocks_taken(block: NDArray[np.int64]) -> NDArray[np.int64]:
    """How many blocks the value that begins with each block takes. One of another type counts as all of them."""
    kind = block >> 24 & 0xF
    string_bits = 39 + (block >> 33 & 0x3F) * _BITS_PER_CHARACTER[block >> 28 & 0x1F]
    array_bits = 44 + (block >> 32 & 0x3F) * (((block >> 38) - 1 & 0x3F) + 1)
    return np.select(
        [kind == _LONG, kind == _DOUBLE, kind == _SHORT_STRING, kind == _SHORT_ARRAY, kind < _SHORT_STRING],
        [2 - (block >> 28 & 1), 2, (string_bits + 63) // 64, (array_bits + 63) // 64, 1],
        _BLOCKS,
    )


def _used_in_properties(records: Bytes) -> NDArray[np.int64]:
    """How many bytes of each property record are in use."""
    blocks = np.ascontiguousarray(records[:, _PROPERTY_HEADER_BYTES:]).view(">i8").astype(np.int64)
    rows, used = np.arange(len(blocks)), np.zeros(len(blocks), np.int64)
    for _ in range(_BLOCKS):
        block = blocks[rows, np.minimum(used, _BLOCKS - 1)]
        used += np.where(block == 0, 0, _blocks_taken(block))
    return _PROPERTY_HEADER_BYTES + 8 * np.minimum(used, _BLOCKS)


def _zero_unused(file: Path, size: int, used: Callable[[Bytes], NDArray[np.int64]]) -> None:
    """No record straddles two pages. The file's first record is its header, or is too early to be a document's."""
    if not file.stat().st_size:
        return
    mapped = np.memmap(file, np.uint8, "r+")
    pages = mapped.reshape(-1, _PAGE_BYTES)
    width = _PAGE_BYTES // size * size
    for first in range(0, len(pages), _PAGES_AT_ONCE):
        part = pages[first : first + _PAGES_AT_ONCE, :width]
        records = np.array(part).reshape(-1, size)
        stale = (np.arange(size) >= used(records)[:, None]) & (records != 0)
        stale[0] &= first > 0
        part[stale.reshape(part.shape)] = 0
    mapped.flush()


def _check_format(chains: Path) -> None:
    """A store that was copied in from elsewhere may have records of another size, which erasing would damage."""
    with chains.open("rb") as file:
        if int.from_bytes(file.read(4), "big") != _CHAIN_RECORD_BYTES:
            raise ServerError(
                f"The store in {chains.parent} is not in kbgraph's format, so deleted text cannot be erased from it. "
                f"To go on without that, delete {chains.parents[3] / 'erasure-owed'}."
            )


def erase_deleted(server: LocalServer) -> bool:
    """With the server's lock held, and the server stopped. After a crash the log is needed, and this gives False."""
    logs = list((server.folder / "data" / "transactions" / settings.DATABASE).glob("*"))
    if logs and not (server.log_file.exists() and server.log().rstrip().endswith(" Stopped.")):
        return False
    store = server.folder / "data" / "databases" / settings.DATABASE
    for file in store.glob("neostore.propertystore.db"):
        _check_format(store / f"{file.name}.strings")
        _zero_unused(file, _PROPERTY_RECORD_BYTES, _used_in_properties)
        for chains in "strings", "arrays":
            _zero_unused(store / f"{file.name}.{chains}", _CHAIN_RECORD_BYTES, _used_in_chain)
    for log in logs:
        log.unlink()
    return True
