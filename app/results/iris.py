"""The IRI of a concept's id."""

import re
from urllib.parse import quote

_NAMESPACES = {
    "dbr": "http://dbpedia.org/resource/",
    "dbo": "http://dbpedia.org/ontology/",
    "wd": "http://www.wikidata.org/entity/",
    "MESH": "http://id.nlm.nih.gov/mesh/",
    "UMLS": "http://linkedlifedata.com/resource/umls/id/",
    "SNOMEDCT": "http://snomed.info/id/",
    "OMIM": "https://omim.org/entry/",
    "DRUGBANK": "https://identifiers.org/drugbank:",
    "RXNORM": "http://purl.bioontology.org/ontology/RXNORM/",
    **{
        name: f"http://purl.obolibrary.org/obo/{name}_"
        for name in ("CHEBI", "DOID", "GO", "HP", "MAXO", "MONDO", "NCBITaxon", "NCIT", "SYMP", "UBERON")
    },
}
_FORBIDDEN = r'\x00-\x20\x7f-\x9f<>"{}|\\^`'
_IN_IRI = re.compile(f"[{_FORBIDDEN}]")
_IN_NAME = re.compile(rf"[{_FORBIDDEN}%?#\[\]]")


def _escaped(text: str, forbidden: re.Pattern[str]) -> str:
    return forbidden.sub(lambda match: quote(match[0], safe=""), text)


def concept_iri(id_: str) -> str:
    """An id with no public namespace, such as one from a table of one's own terms, becomes a URN."""
    prefix, _, name = id_.partition(":")
    if prefix in ("http", "https", "urn"):
        return _escaped(id_, _IN_IRI)
    if re.fullmatch("dbr-[a-z-]+", prefix):
        return f"http://{prefix[4:]}.dbpedia.org/resource/{_escaped(name, _IN_NAME)}"
    if prefix in _NAMESPACES:
        return _NAMESPACES[prefix] + _escaped(name, _IN_NAME)
    return f"urn:kbgraph:concept:{_escaped(id_, _IN_NAME)}"
