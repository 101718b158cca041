"""Reads an RDF file of any syntax, as a stream."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from xml.parsers import expat

from pyoxigraph import RdfFormat, parse

from kbgraph.common.chunks import as_file
from kbgraph.loader.facts import Facts
from kbgraph.loader.formats.rdf import Summary, add_statements
from kbgraph.loader.formats.rdf_dumps import BASE, DIRECTIVE, read_dump, reason
from kbgraph.loader.inputs.streams import Stream, printable

_XML = re.compile(rb"\s*<(\?xml|!DOCTYPE|!--|(\w+:)?(RDF|Ontology)\s)")
_ENTITY_LIMIT = 100_000
_DOCUMENTS = {"trig": RdfFormat.TRIG, "json-ld": RdfFormat.JSON_LD, "owl": RdfFormat.TURTLE}


def add_rdf(stream: Stream, head: bytes, rest: Iterator[bytes], facts: Facts, languages: Sequence[str]) -> Summary:
    """Adds the facts of an RDF file, whose first chunk is `head`, and returns their summary."""
    format, summary, first_line = stream.source.format, Summary(), 1
    chunks: Iterator[bytes] = chain([head], rest)
    if not head:
        return summary
    if format in ("owl", "turtle") and _XML.match(head):
        syntax, chunks = RdfFormat.RDF_XML, _whole_xml(stream, chunks)
    elif format in _DOCUMENTS or (format == "turtle" and DIRECTIVE.search(head[:4096])):
        syntax = _DOCUMENTS.get(format, RdfFormat.TURTLE)
    else:
        summary, unread = read_dump(stream, chunks, facts, languages)
        if unread is None:
            return summary
        syntax, chunks, first_line = RdfFormat.TURTLE, chain([unread.text], chunks), unread.line
    try:
        more = add_statements(parse(as_file(chunks), syntax, base_iri=BASE), facts, languages)
    except SyntaxError as error:
        if "LoadDocumentCallback" in error.msg:
            raise stream.refusal("names a remote @context, which is never fetched. Paste it into the file") from error
        place = f" at line {error.lineno + first_line - 1}" if error.lineno else ""
        raise stream.refusal(f"is not valid {syntax.name}{place}: {printable(reason(error))}") from error
    except MemoryError as error:
        raise stream.refusal(f"holds a term that is too long to read ({printable(str(error))})") from error
    if format == "json-ld" and not more.statements:
        raise stream.refusal("is JSON, but holds neither JSON-LD nor OBO Graphs. Save your own terms as CSV or XLSX")
    stream.statements += more.statements
    summary.add(more)
    return summary


def _whole_xml(stream: Stream, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Checks what the RDF parser does not: that the document is complete, and that its entities stay small."""
    checker, sizes = expat.ParserCreate(namespace_separator="#"), dict[str, int]()

    def on_entity(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None:
            raise stream.refusal("names an external XML entity, which is never fetched")
        sizes[name] = len(value) + sum(sizes.get(used, 0) for used in re.findall(r"&([^&;]+);", value))
        if sum(sizes.values()) > _ENTITY_LIMIT:
            raise stream.refusal(f"has XML entities of over {_ENTITY_LIMIT:,} characters in all")

    def on_root(name: str, _: object) -> None:
        checker.StartElementHandler = None
        if name.endswith("owl##Ontology"):
            raise stream.refusal("is in the OWL/XML syntax, which kbgraph does not read. Save it as RDF/XML or Turtle")
        if "#" not in name:
            raise stream.refusal(f"is XML but not RDF: its root is <{printable(name)}>. It may be an error message")

    checker.EntityDeclHandler, checker.StartElementHandler = on_entity, on_root
    try:
        for chunk in chunks:
            checker.Parse(chunk)
            yield chunk
        checker.Parse(b"", True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise stream.refusal(f"is cut off, or is not valid XML: {error}") from error
