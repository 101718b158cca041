"""Results in the NLP Interchange Format 2.0, as Turtle.

Oxigraph writes each string. No graph is built: to fill and sort one takes several times as long as linking.
"""

import hashlib
import json
from collections.abc import Iterator, Sequence

from pyoxigraph import Literal

from kbgraph.common.characters import encodable
from kbgraph.results import Document, Entity, Result
from kbgraph.results.iris import concept_iri

_PREFIXES = {
    "nif": "http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#",
    "itsrdf": "http://www.w3.org/2005/11/its/rdf#",
    "kbgraph": "urn:kbgraph:vocabulary:",
    "dcterms": "http://purl.org/dc/terms/",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
HEAD = "".join(f"@prefix {prefix}: <{namespace}> .\n" for prefix, namespace in _PREFIXES.items())


def _string(text: str) -> str:
    return str(Literal(encodable(text)))


def _node(base: str, kind: str, start: int, end: int, properties: list[str]) -> str:
    offsets = f'nif:beginIndex "{start}"^^xsd:nonNegativeInteger', f'nif:endIndex "{end}"^^xsd:nonNegativeInteger'
    lines = f"<{base}#char={start},{end}> a {kind}, nif:RFC5147String", *offsets, *properties
    return "\n" + " ;\n    ".join(lines) + " .\n"


def _properties(entity: Entity, labels: dict[str, str]) -> Iterator[str]:
    yield f"itsrdf:taClassRef kbgraph:{entity.type.title()}"
    yield f"kbgraph:topic {str(entity.topic).lower()}"
    yield f"kbgraph:negated {str(entity.negated).lower()}"
    yield f"kbgraph:hypothetical {str(entity.hypothetical).lower()}"
    yield f'kbgraph:experiencer "{entity.experiencer}"'
    for rank, concept in enumerate(entity.concepts):
        iri = f"<{concept_iri(concept.id)}>"
        labels.setdefault(iri, concept.name)
        # ITS allows one reference a phrase, which is the one that the confidence is about.
        if rank:
            yield f"kbgraph:otherConcept {iri}"
        else:
            yield from (f"itsrdf:taIdentRef {iri}", f'itsrdf:taConfidence "{concept.score}"^^xsd:double')


def _nodes(result: Result, labels: dict[str, str]) -> Iterator[str]:
    # Ids need not be unique, and two texts must not become one node.
    base = "urn:kbgraph:text:" + hashlib.sha256(json.dumps([result.id, result.text]).encode()).hexdigest()[:32]
    whole = [f"nif:isString {_string(result.text)}", f"dcterms:identifier {_string(str(result.id))}"]
    yield _node(base, "nif:Context", 0, len(result.text), whole)
    for span in result.entities if isinstance(result, Document) else result.terms:
        properties = [f"nif:referenceContext <{base}#char=0,{len(result.text)}>", f"nif:anchorOf {_string(span.text)}"]
        properties += _properties(span, labels) if isinstance(span, Entity) else ()
        yield _node(base, "nif:Phrase", span.start, span.end, properties)


def encode(results: Sequence[Result]) -> bytes:
    labels: dict[str, str] = {}
    nodes = "".join([node for result in results for node in _nodes(result, labels)])
    return (nodes + "\n" + "".join(f"{iri} rdfs:label {_string(name)} .\n" for iri, name in labels.items())).encode()
