"""IRIs and codes become CURIEs, spelled one way, so that one id can be matched across files and knowledge bases."""

import re
from functools import lru_cache
from urllib.parse import unquote

_RESOURCE = "http://dbpedia.org/resource/"
_EDITION = re.compile(r"https?://(?:([a-z-]+)\.)?dbpedia\.org/resource/")
_OBO = re.compile(r"https?://purl\.obolibrary\.org/obo/([A-Za-z][A-Za-z0-9]*)_([^/#]+)$")
_REGISTRY = re.compile(
    r"https?://(?:identifiers\.org|bio2rdf\.org|purl\.bioontology\.org/ontology)/([\w.]+)[/:]([^/#]+)$"
)
_NAMESPACES = {
    "dbpedia.org/ontology/": "dbo",
    "dbpedia.org/property/": "dbp",
    "dbpedia.org/class/yago/": "yago",
    "umbel.org/umbel/rc/": "umbel-rc",
    "schema.org/": "schema",
    "xmlns.com/foaf/0.1/": "foaf",
    "purl.org/dc/terms/": "dct",
    "purl.org/dc/elements/1.1/": "dc",
    "www.w3.org/1999/02/22-rdf-syntax-ns#": "rdf",
    "www.w3.org/2000/01/rdf-schema#": "rdfs",
    "www.w3.org/2002/07/owl#": "owl",
    "www.w3.org/2004/02/skos/core#": "skos",
    "www.w3.org/2008/05/skos-xl#": "skosxl",
    "www.w3.org/ns/prov#": "prov",
    "www.geneontology.org/formats/oboInOwl#": "oboInOwl",
    "www.wikidata.org/entity/": "wd",
    "creativecommons.org/ns#": "cc",
    "id.nlm.nih.gov/mesh/vocab#": "meshv",
    "id.nlm.nih.gov/mesh/": "MESH",
    "meshb.nlm.nih.gov/record/ui?ui=": "MESH",
    "uts.nlm.nih.gov/uts/umls/concept/": "UMLS",
    "linkedlifedata.com/resource/umls/id/": "UMLS",
    "snomed.info/id/": "SNOMEDCT",
    "omim.org/entry/": "OMIM",
    "www.omim.org/entry/": "OMIM",
}
# NLM publishes each year's MeSH under that year too, and the records are the same ones.
_NAMESPACE = re.compile(rf"https?://({'|'.join(map(re.escape, _NAMESPACES))})(?:(?<=/mesh/)\d{{4}}/)?")

_PREFIXES = {
    **{prefix: prefix for prefix in ("MESH", "OMIM", "UMLS", "ICD10", "ICD10CM", "ICD9", "SNOMEDCT", "RXNORM")},
    **{prefix: prefix for prefix in ("MONDO", "DOID", "HP", "DRUGBANK")},
    **{"MSH": "MESH", "MIM": "OMIM", "UMLS_CUI": "UMLS", "CUI": "UMLS", "ICD9CM": "ICD9", "ICD10WHO": "ICD10"},
    **{"SNOMEDCT_US": "SNOMEDCT", "SCTID": "SNOMEDCT", "SNOMED": "SNOMEDCT", "RXCUI": "RXNORM", "HPO": "HP"},
}
VOCABULARIES = sorted(set(_PREFIXES.values()))
"""The prefixes of the well-known vocabularies."""

_RELEASE = re.compile(r"_?20\d\d[\d_]*$")
_BARE_IDS = {"UMLS": re.compile(r"C\d{7}"), "MESH": re.compile(r"[CD]\d{6}(\d{3})?")}
_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[\W_]+")


def curie(iri: str) -> str:
    """An IRI's short form, or the IRI itself where its namespace is not a well-known one."""
    if iri.startswith(_RESOURCE):
        return "dbr:" + (_decoded(iri[28:]) if "%" in iri else iri[28:])
    return _other_curie(iri)


@lru_cache(maxsize=1 << 14)
def _other_curie(iri: str) -> str:
    if match := _EDITION.match(iri):
        return ("dbr:" if match[1] in (None, "en") else f"dbr-{match[1]}:") + _decoded(iri[match.end() :])
    if match := _NAMESPACE.match(iri):
        return f"{_NAMESPACES[match[1]]}:{_decoded(iri[match.end() :])}"
    if match := _OBO.match(iri):
        return f"{match[1]}:{match[2]}"
    if match := _REGISTRY.match(iri):
        return xref(match[1], match[2]) or iri
    return iri


def _decoded(title: str) -> str:
    try:
        return unquote(title, errors="strict")
    except UnicodeDecodeError:
        # Replacement characters would make two resources one.
        return title


@lru_cache(maxsize=1 << 10)
def _prefix(vocabulary: str) -> str | None:
    return _PREFIXES.get(_RELEASE.sub("", vocabulary.upper().replace("-", "")))


def xref(vocabulary: str, code: str) -> str | None:
    """The CURIE of a code, if its vocabulary is one that knowledge bases are joined on."""
    prefix = _prefix(vocabulary)
    return f"{prefix}:{code.removeprefix(prefix + ':')}" if prefix and code else None


def written_xref(text: str) -> str | None:
    """The CURIE of a well-known vocabulary's id as people write it: `MSH:D001249`, an IRI, or a bare CUI or MeSH id."""
    text = curie(text.strip())
    vocabulary, colon, code = text.partition(":")
    if not colon:
        return next(
            (f"{name}:{text.upper()}" for name, form in _BARE_IDS.items() if form.fullmatch(text.upper())), None
        )
    return text if vocabulary == "dbr" else xref(vocabulary.strip(), code.strip().upper())


def local_words(id: str) -> list[str]:
    """The words of an id's last part: `dbo:birthPlace` has "birth" and "Place"."""
    return [word for word in _WORD_BREAK.split(re.split(r"[:/#]", id.rstrip("/#"))[-1]) if word]


def relationship_type(predicate: str, label: str = "") -> str:
    """A predicate, or its label if it has one, as a relationship type: `dbo:birthPlace` is `BIRTH_PLACE`."""
    words = [word for word in _WORD_BREAK.split(label) if word] or local_words(predicate)
    if "".join(words).isdigit():
        # A number says nothing without its ontology, as in RO:0002452.
        words = local_words(predicate.replace(":", "_"))
    return "_".join(words).upper()[:100] or "RELATED_TO"
