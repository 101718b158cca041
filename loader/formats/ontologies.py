"""The terms of an OBO ontology become facts."""

import re
from collections.abc import Iterable, Iterator, Mapping

from kbgraph.common.chunks import as_file
from kbgraph.common.decoding import open_text, readable
from kbgraph.common.errors import InputError
from kbgraph.loader.facts import Facts
from kbgraph.loader.formats.obo import Stanza, read_stanzas
from kbgraph.loader.identifiers import curie, relationship_type, written_xref
from kbgraph.loader.inputs.streams import Stream

_XREF_TAGS = ("xref", "xref_analog")
_LICENCE = re.compile(r'\S*license (?:"([^"]+)"|(\S+))')
_CLOSED_LINE = re.compile(r"!.*|\w+:.*[\]}]|\w+:\s*(true|false)")
_LINK_LINE = re.compile(r"(?:is_a:|relationship:\s*\S+)\s*(\S+)(?:\s*!\s*(.*))?")


def add_ontology(stream: Stream, chunks: Iterable[bytes], facts: Facts) -> tuple[str, str]:
    """Adds the terms that are not obsolete, and returns the version and licence that the header states."""
    last_line = ""

    def lines() -> Iterator[str]:
        nonlocal last_line
        for number, last_line in enumerate(open_text(as_file(chunks)), 1):
            try:
                readable(last_line)
            except InputError as error:
                raise stream.refusal(
                    f"is cut off at line {number:,}, or is not text there. Save it as UTF-8"
                ) from error
            yield last_line

    names: dict[str, str] = {}
    # A relation is named by its [Typedef], which may come after the terms that use it.
    relations: list[tuple[str, str, str]] = []
    stanzas = read_stanzas(lines())
    header = next(stanzas)
    for stanza in stanzas:
        names[stanza.value("id")] = stanza.value("name")
        if stanza.kind in ("Term", "Instance") and (id := curie(stanza.value("id"))):
            stream.statements += 1
            if not stanza.obsolete:
                _add_term(id, stanza, facts)
                stated = map(str.split, stanza.values("relationship"))
                relations += [(id, words[0], curie(words[1])) for words in stated if len(words) > 1]
    if not stream.statements and not stream.empty and "format-version" not in header.tags:
        raise stream.refusal("is not an OBO file: it has no [Term] and no format-version")
    if not _is_whole(last_line, names):
        raise stream.refusal(
            "ends in the middle of a line, so it seems to be cut off. Download it again or, if it is whole, "
            "end it with a line break"
        )
    for subject, relation, target in relations:
        facts.add("relation", subject, relationship_type(relation, names.get(relation, "")), target)
    licence = next(filter(None, map(_LICENCE.match, header.values("property_value"))), None)
    return header.value("data-version"), (licence[1] or licence[2]) if licence else ""


def _add_term(id: str, term: Stanza, facts: Facts) -> None:
    for name in term.values("name"):
        facts.add("name", id, "preferred", name)
    for synonym in term.synonyms():
        facts.add("name", id, "synonym" if synonym.scope == "EXACT" else "related", synonym.text)
    for definition in term.definitions():
        facts.add("definition", id, "", definition)
    for xref in filter(None, (written_xref(code) for tag in _XREF_TAGS for code in term.ids(tag))):
        facts.add("xref", id, "", xref)
    for parent in term.ids("is_a"):
        facts.add("relation", id, "IS_A", curie(parent))


def _is_whole(last_line: str, names: Mapping[str, str]) -> bool:
    """Whether a file's last line is surely complete. The format has no end mark, so this is the only sign of a cut."""
    line = last_line.strip()
    if not line or last_line.endswith(("\n", "\r")) or _CLOSED_LINE.fullmatch(line):
        return True
    link = _LINK_LINE.fullmatch(line)
    return link is not None and link[1] in names and link[2] in (None, names[link[1]])
