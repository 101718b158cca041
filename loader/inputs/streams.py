"""A source's bytes, decompressed ahead of the parser, as blocks of whole lines or as a file."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import xxhash

from kbgraph.common.errors import InputError
from kbgraph.loader.inputs.sources import Source, is_web_page
from kbgraph.loader.reports import BadLine

LINE_LIMIT = 1 << 20
"""The longest line of a line-based file, in bytes. It is also the size of a chunk."""

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ\0": lzma.open}
_LINES_LISTED = 10_000


@dataclass(frozen=True, slots=True)
class Block:
    """Whole lines, the number of the first, and the bytes that were read beyond the last."""

    line: int
    text: bytes
    beyond: bytes = b""


class Stream:
    """Reads one source once, and keeps the digest of its content and the counts of its good and bad lines."""

    def __init__(self, source: Source, strict: bool, advance: Callable[[int], None]) -> None:
        self.source = source
        self.digest = xxhash.xxh3_128()
        self.empty = True
        self.statements = 0
        self.skipped = 0
        self.bad_lines: list[BadLine] = []
        self.unterminated_line: int | None = None
        self._strict = strict
        self._advance = advance

    def chunks(self) -> Iterator[bytes]:
        """The content. A second thread decompresses the next chunk while the caller parses this one."""
        ahead = self._decompress()
        with ThreadPoolExecutor(1) as pool:
            chunk = pool.submit(next, ahead, b"").result().removeprefix(BOM_UTF8)
            self.empty = not chunk.strip()
            if is_web_page(chunk[:1024]):
                raise self.refusal("is a web page, probably a server's error message. Download it again")
            while chunk:
                following = pool.submit(next, ahead, b"")
                yield chunk
                chunk = following.result()

    def _decompress(self) -> Iterator[bytes]:
        try:
            for piece in self.source.pieces:
                with piece() as packed:
                    magic, done = packed.read(6), 0
                    packed.seek(0)
                    unpack = next((open for start, open in _DECOMPRESSORS.items() if magic.startswith(start)), None)
                    file = unpack(packed) if unpack else packed
                    while chunk := file.read(LINE_LIMIT):
                        self.digest.update(chunk)
                        self._advance(packed.tell() - done)
                        done = packed.tell()
                        yield chunk
        except NotImplementedError as error:
            raise self.refusal("is packed in a way that Python cannot read. Unpack it, and load the files") from error
        except (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
            if isinstance(error, OSError) and error.errno:
                raise self.refusal(f"cannot be read: {error.strerror}") from error
            raise self.refusal(f"is cut off or damaged ({error}). Download it again") from error

    def blocks(self, chunks: Iterator[bytes]) -> Iterator[Block]:
        """The content as runs of whole lines. A line past the limit is skipped without being held."""
        number, rest = 1, b""
        for chunk in chunks:
            end = b"\r" if b"\n" not in chunk and b"\r" in chunk[:-1] else b"\n"
            if rest and len(rest) + len(chunk.partition(end)[0]) > LINE_LIMIT:
                self.skip(number, f"the line is longer than {LINE_LIMIT:,} bytes")
                while chunk and end not in chunk:
                    chunk = next(chunks, b"")
                rest, chunk = b"", chunk[chunk.find(end) :]
            lines, cut, tail = chunk.rpartition(end)
            if cut:
                block, rest = rest + lines + cut, tail
                yield Block(number, block, rest)
                number += block.count(end)
            else:
                rest += tail
        if rest:
            self.unterminated_line = number
            yield Block(number, rest)

    def skip(self, line: int, reason: str) -> None:
        """Counts a bad line, or refuses the file for it. A bad last line with no line break shows a cut-off file."""
        if line == self.unterminated_line and self.statements:
            raise self.cut_off(line)
        reason = printable(reason)
        if self._strict:
            raise InputError(f"{self.source.location}, line {line}: {reason}. Mend it, or load without --strict.")
        self.skipped += 1
        if self.skipped <= _LINES_LISTED:
            self.bad_lines.append(BadLine(line, reason))
        else:
            self.refuse_if_mostly_bad()

    def refuse_if_mostly_bad(self) -> None:
        if self.skipped > self.statements:
            first, read = self.bad_lines[0], self.skipped + self.statements
            raise self.refusal(
                f"is not {self.source.format}, or is damaged: {self.skipped:,} of the {read:,} lines read are bad "
                f"(line {first.line}: {first.reason})"
            )

    def cut_off(self, line: int) -> InputError:
        if self.source.split:
            return self.refusal("ends in the middle of a line, so its last piece is missing. Load them all together")
        return self.refusal(f"ends in the middle of line {line:,}, so it is cut off. Download or export it again")

    def refusal(self, cause: str) -> InputError:
        return InputError(f"{self.source.location} {cause}.")


def printable(text: str) -> str:
    """Shortens and escapes a piece of a file, so that it can stand in a one-line message."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text[:300]).rstrip(".")
