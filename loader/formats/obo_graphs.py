"""An ontology in OBO Graphs JSON, such as `hp.json`, becomes the same facts as its OBO file."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from kbgraph.common.chunks import as_file
from kbgraph.loader.facts import Facts
from kbgraph.loader.identifiers import curie, relationship_type, written_xref
from kbgraph.loader.inputs.streams import Stream

_GRAPHS = re.compile(rb'"graphs"\s*:\s*\[')
_BUILT_IN_RELATIONS = {"is_a": "IS_A", "rdfs:subClassOf": "IS_A", "type": "INSTANCE_OF", "rdf:type": "INSTANCE_OF"}

Json = Mapping[str, Any]


def is_obo_graphs(head: bytes) -> bool:
    """Whether a JSON file that begins with these bytes is OBO Graphs."""
    return bool(_GRAPHS.search(head))


def add_graphs(stream: Stream, chunks: Iterable[bytes], facts: Facts) -> tuple[str, str]:
    """Adds the terms that are not obsolete, and returns the version and licence of the first graph."""
    try:
        document = json.load(as_file(chunks))
    except (ValueError, RecursionError) as error:
        raise stream.refusal(f"is cut off, or is not valid JSON: {error}") from error
    try:
        graphs = document["graphs"]
        labels = {node["id"]: node.get("lbl") or "" for graph in graphs for node in graph.get("nodes", ())}
        for graph in graphs:
            for node in graph.get("nodes", ()):
                if node.get("type") != "PROPERTY":
                    stream.statements += 1
                    _add_node(node, facts)
            for edge in graph.get("edges", ()):
                predicate = curie(edge["pred"])
                type = _BUILT_IN_RELATIONS.get(predicate) or relationship_type(predicate, labels.get(edge["pred"], ""))
                facts.add("relation", curie(edge["sub"]), type, curie(edge["obj"]))
        header = (graphs[0].get("meta") or {}) if graphs else {}
        stated = _properties(header)
        return stated.get("owl:versionInfo") or _text(header.get("version", "")), stated.get("dct:license", "")
    except (KeyError, TypeError, AttributeError) as error:
        raise stream.refusal(
            "is not valid OBO Graphs JSON: a graph, node or edge lacks a part or has a wrong one"
        ) from error


def _add_node(node: Json, facts: Facts) -> None:
    id, meta = curie(node["id"]), node.get("meta") or {}
    if meta.get("deprecated"):
        return
    if node.get("lbl"):
        facts.add("name", id, "preferred", _text(node["lbl"]))
    for synonym in meta.get("synonyms", ()):
        exact = synonym.get("pred", "").endswith("hasExactSynonym")
        facts.add("name", id, "synonym" if exact else "related", _text(synonym.get("val", "")))
    if definition := (meta.get("definition") or {}).get("val"):
        facts.add("definition", id, "", _text(definition))
    matches = [value for value in meta.get("basicPropertyValues", ()) if curie(value["pred"]) == "skos:exactMatch"]
    for xref in filter(None, (written_xref(value.get("val", "")) for value in [*meta.get("xrefs", ()), *matches])):
        facts.add("xref", id, "", xref)


def _properties(meta: Json) -> dict[str, str]:
    return {curie(value["pred"]): _text(value.get("val", "")) for value in meta.get("basicPropertyValues", ())}


def _text(value: object) -> str:
    """A JSON value as text that can be stored. JSON allows half of a surrogate pair, and UTF-8 does not."""
    return str(value).encode(errors="replace").decode()
