"""Reads a dump of one statement a line, in blocks, on several cores. A bad line costs only itself."""

import re
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

import pyarrow as pa
from pyoxigraph import Quad, RdfFormat, parse

from kbgraph.common.workers import WorkerLostError, Workers, cores
from kbgraph.loader.facts import Facts
from kbgraph.loader.formats.rdf import Summary, add_statements
from kbgraph.loader.inputs.streams import Block, Stream

BASE = "local:/"
"""Relative IRIs resolve against this and not the file's path, so that ids do not depend on where a file lies."""

DIRECTIVE = re.compile(rb"(?im)(?:^|\.\s)[ \t]*@?(?:prefix\s+[^\s:]*:|base)\s*<")

_POSITION = re.compile(r"^Parser error (?:at|between) .*?: ")
# A file of no more blocks than this is parsed before the workers would have started.
_FEW_BLOCKS = 8
# More would wait for the one thread that decompresses the file.
_MOST_WORKERS = 3


@dataclass(frozen=True, slots=True)
class Parsed:
    """One block's facts. The numbers in `bad_lines` count from 0, within the block."""

    facts: pa.RecordBatch
    summary: Summary
    bad_lines: Sequence[tuple[int, str]] = ()


def reason(error: SyntaxError) -> str:
    return _POSITION.sub("", error.msg)


def read_dump(
    stream: Stream, chunks: Iterator[bytes], facts: Facts, languages: Sequence[str]
) -> tuple[Summary, Block | None]:
    """Adds the dump's facts, and returns their summary.

    DBpedia names its N-Triples `.ttl`, so Turtle is read as a dump until it shows Turtle's own syntax. In that case
    this also returns the text that it has taken from `chunks` and not read.
    """
    blocks, summary = stream.blocks(chunks), Summary()
    taken: deque[Block] = deque()

    def texts() -> Iterator[bytes]:
        for block in blocks:
            taken.append(block)
            yield block.text

    with closing(_parse_all(stream, texts(), languages)) as results:
        for parsed in results:
            if parsed is None:
                return summary, Block(taken[0].line, b"".join(block.text for block in taken) + taken[-1].beyond)
            first_line = taken.popleft().line
            stream.statements += parsed.summary.statements
            for line, cause in parsed.bad_lines:
                stream.skip(first_line + line, cause)
            facts.extend(parsed.facts)
            summary.add(parsed.summary)
    return summary, None


def _parse_all(
    stream: Stream, texts: Iterator[bytes], languages: Sequence[str]
) -> Generator[Parsed | None, None, None]:
    parse_block = partial(_parse_block, format=stream.source.format, languages=languages)
    yield from map(parse_block, islice(texts, _FEW_BLOCKS))
    if (following := next(texts, None)) is None:
        return
    try:
        with Workers(min(cores(), _MOST_WORKERS), parse_block) as workers:
            yield from workers.map(chain([following], texts))
    except WorkerLostError as error:
        raise stream.refusal("was not read: a parsing process was killed, perhaps for lack of memory") from error


def _parse_block(text: bytes, format: str, languages: Sequence[str]) -> Parsed | None:
    """None if the block is Turtle that cannot be read apart from the rest of its file."""

    def parsed(quads: Iterable[Quad], bad_lines: Sequence[tuple[int, str]] = ()) -> Parsed:
        facts = Facts()
        summary = add_statements(quads, facts, languages)
        return Parsed(facts.take(), summary, bad_lines)

    syntax = RdfFormat.N_QUADS if format == "n-quads" else RdfFormat.N_TRIPLES
    try:
        return parsed(parse(text, syntax))
    except SyntaxError as error:
        first_bad = error.lineno or 0
    if format == "turtle":
        if DIRECTIVE.search(text):
            return None
        if not isinstance(quads := _attempt(text, RdfFormat.TURTLE, BASE), SyntaxError):
            return parsed(quads)
        # A line that lacks its final dot shows as an error on the next one.
        if (
            not isinstance(quads := _attempt(text, RdfFormat.TURTLE), SyntaxError)
            or (quads.lineno or 0) > first_bad + 1
        ):
            return None
    lines = [_attempt(line, syntax) for line in text.splitlines()]
    bad_lines = [(number, reason(line)) for number, line in enumerate(lines) if isinstance(line, SyntaxError)]
    return parsed(chain.from_iterable(line for line in lines if not isinstance(line, SyntaxError)), bad_lines)


def _attempt(text: bytes, syntax: RdfFormat, base: str | None = None) -> list[Quad] | SyntaxError:
    try:
        return list(parse(text, syntax, base_iri=base))
    except SyntaxError as error:
        return error.with_traceback(None)
