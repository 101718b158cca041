"""Reads a dump of one statement a line, in blocks, on several cores. A bad line costs only itself."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass
from itertools import chain, islice

import pyarrow as pa
from pyoxigraph import Quad, RdfFormat, parse

from kbgraph.loader.facts import Facts
from kbgraph.loader.formats.rdf import add_statements
from kbgraph.loader.inputs.streams import Block, Stream

BASE = "local:/"
"""Relative IRIs resolve against this and not the file's path, so that ids do not depend on where a file lies."""

DIRECTIVE = re.compile(rb"(?im)(?:^|\.\s)[ \t]*@?(?:prefix\s+[^\s:]*:|base)\s*<")

_POSITION = re.compile(r"^Parser error (?:at|between) .*?: ")
# A file of no more blocks than this is parsed before the workers would have started.
_FEW_BLOCKS = 8
_WORKERS = 3


@dataclass(frozen=True, slots=True)
class Parsed:
    """One block's facts. `bad_lines` count from 0, and `dbpedia_lead` is as `add_statements` gives it."""

    facts: pa.RecordBatch
    statements: int
    dbpedia_lead: int
    bad_lines: Sequence[tuple[int, str]] = ()


def reason(error: SyntaxError) -> str:
    return _POSITION.sub("", error.msg)


def read_dump(
    stream: Stream, chunks: Iterator[bytes], facts: Facts, languages: Sequence[str]
) -> tuple[int, Block | None]:
    """Adds the dump's facts, and gives DBpedia's lead among its subjects.

    DBpedia names its N-Triples `.ttl`, so Turtle is read as a dump until it shows Turtle's own syntax. Then this
    also gives what it has taken from `chunks` and not read.
    """
    blocks, lead = stream.blocks(chunks), 0
    taken: deque[Block] = deque()

    def texts() -> Iterator[bytes]:
        for block in blocks:
            taken.append(block)
            yield block.text

    for parsed in _parse_all(stream, texts(), languages):
        if parsed is None:
            return lead, Block(taken[0].line, b"".join(block.text for block in taken) + taken[-1].beyond)
        first_line = taken.popleft().line
        stream.statements += parsed.statements
        for line, cause in parsed.bad_lines:
            stream.skip(first_line + line, cause)
        facts.extend(parsed.facts)
        lead += parsed.dbpedia_lead
    return lead, None


def _parse_all(stream: Stream, texts: Iterator[bytes], languages: Sequence[str]) -> Iterator[Parsed | None]:
    format = stream.source.format
    for text in islice(texts, _FEW_BLOCKS):
        yield _parse_block(text, format, languages)
    if (following := next(texts, None)) is None:
        return
    # Unlike multiprocessing's, loky's workers do not run the user's script again, and end by themselves when idle.
    import loky

    workers = min(loky.cpu_count(), _WORKERS)
    # The files of one load share the workers.
    pool = loky.get_reusable_executor(workers, timeout=1)
    sent: deque[Future[Parsed | None]] = deque()
    try:
        for text in chain([following], texts):
            sent.append(pool.submit(_parse_block, text, format, languages))
            if len(sent) > 3 * workers:
                yield sent.popleft().result()
        while sent:
            yield sent.popleft().result()
    except BrokenExecutor as error:
        raise stream.refusal("was not read: a parsing process was killed, perhaps for lack of memory") from error


def _parse_block(text: bytes, format: str, languages: Sequence[str]) -> Parsed | None:
    """None if the block is Turtle that cannot be read apart from the rest of its file."""

    def parsed(quads: Iterable[Quad], bad_lines: Sequence[tuple[int, str]] = ()) -> Parsed:
        facts = Facts()
        statements, lead = add_statements(quads, facts, languages)
        return Parsed(facts.take(), statements, lead, bad_lines)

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
