"""Recognises a file's syntax by how it begins, where its name may mislead: `.owl` is used for many syntaxes."""

import re

from kbgraph.loader.inputs.streams import Stream

_HEAD_BYTES = 4096
_START = rb"\A(?:\s|#[^\n]*\n)*+"
_OBO = re.compile(rb"\A\s*(format-version:|\[Term\])")
_AS_OWL = "Save it as RDF/XML or Turtle, with Protégé or ROBOT"
_AS_MESH = "Load NLM's MeSH RDF, mesh.nt.gz"
_AS_TABLE = "Save its terms as a CSV or XLSX table"
_NOT_READ = (
    ("the OWL functional syntax", _START + rb"(Prefix|Ontology)\s*\(", _AS_OWL),
    ("the OWL Manchester syntax", _START + rb"(Prefix|Ontology|Class):\s", _AS_OWL),
    ("the TriX syntax", rb"(?i)\A\s*<[^>]*>?\s*<?trix[\s>]", "Save it as TriG or N-Quads"),
    ("the HDT format", rb"\A\$HDT", "Save it as N-Triples"),
    ("MeSH's XML format", rb"<(Descriptor|Supplemental|Qualifier)RecordSet[\s>]", _AS_MESH),
    ("MeSH's ASCII format", rb"\A\*NEWRECORD", _AS_MESH),
    ("the ClaML format", rb"<ClaML[\s>]", _AS_TABLE),
    ("a FHIR format", rb'\A\s*\{[^{]*"resourceType"\s*:|<(CodeSystem|ValueSet|Bundle) xmlns="http://hl7', _AS_TABLE),
    ("UTF-16", rb"\A(\xff\xfe|\xfe\xff)", "Save it as UTF-8"),
)


def is_obo(head: bytes) -> bool:
    return bool(_OBO.match(head))


def refuse_unread_syntax(stream: Stream, head: bytes) -> None:
    """Refuses a vocabulary in a syntax that kbgraph does not read, and names the syntax."""
    for syntax, pattern, advice in _NOT_READ:
        if re.search(pattern, head[:_HEAD_BYTES]):
            raise stream.refusal(f"is in {syntax}, which kbgraph does not read. {advice}")
