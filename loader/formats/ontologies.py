"""The terms of an OBO ontology become facts."""

import io
import re

from kbgraph.loader.facts import Facts
from kbgraph.loader.formats.obo import read_stanzas
from kbgraph.loader.identifiers import curie, relationship_type, written_xref
from kbgraph.loader.inputs.streams import Stream, as_file

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"')


def add_ontology(stream: Stream, facts: Facts) -> tuple[str, str]:
    """Adds the terms that are not obsolete, and gives the version and licence that the header states."""
    try:
        stanzas = read_stanzas(io.TextIOWrapper(as_file(stream.chunks()), encoding="utf-8"))
        header = next(stanzas)
        for term in stanzas:
            if term.kind not in ("Term", "Instance") or not (id := curie(term.value("id"))):
                continue
            stream.statements += 1
            if term.obsolete:
                continue
            for name in term.values("name"):
                facts.add("name", id, "preferred", name)
            for synonym in term.synonyms():
                facts.add("name", id, "synonym" if synonym.scope == "EXACT" else "related", synonym.text)
            for definition in filter(None, map(_QUOTED.match, term.tags.get("def", ()))):
                facts.add("definition", id, "", re.sub(r"\\(.)", r"\1", definition[1]))
            for xref in filter(None, map(written_xref, term.ids("xref"))):
                facts.add("xref", id, "", xref)
            for parent in term.ids("is_a"):
                facts.add("relation", id, "IS_A", curie(parent))
            for words in map(str.split, term.values("relationship")):
                if len(words) > 1:
                    facts.add("relation", id, relationship_type(words[0].replace(":", "_")), curie(words[1]))
    except UnicodeDecodeError as error:
        raise stream.refusal("is not UTF-8 text, as an OBO file must be") from error
    if not stream.statements and stream.source.size and "format-version" not in header.tags:
        raise stream.refusal("is not an OBO file: it has no [Term] and no format-version")
    licences = [value.split()[1] for value in header.values("property_value") if re.match(r"\S*license \S", value)]
    return header.value("data-version"), "".join(licences[:1]).strip('"')
