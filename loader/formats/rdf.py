"""RDF statements become facts: DBpedia, SKOS, OWL and plain RDF."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from pyoxigraph import Literal, NamedNode, Quad

from kbgraph.loader.facts import Facts
from kbgraph.loader.formats.mesh import add_mesh_statement, is_mesh_part
from kbgraph.loader.identifiers import curie, relationship_type, written_xref

_NAMES = {
    "preferred": "skos:prefLabel",
    "label": "rdfs:label",
    "proposed": "foaf:name schema:name dct:title dc:title",
    "synonym": "skos:altLabel skos:hiddenLabel schema:alternateName dbo:synonym dbo:alternativeName "
    "oboInOwl:hasExactSynonym IAO:0000118",
    "related": "oboInOwl:hasRelatedSynonym oboInOwl:hasBroadSynonym oboInOwl:hasNarrowSynonym oboInOwl:hasSynonym",
}
_CODES = {
    "MESH": "dbo:meshId dbp:meshid dbp:meshId",
    "OMIM": "dbo:omim dbp:omim",
    "ICD10": "dbo:icd10 dbp:icd10",
    "ICD9": "dbo:icd9 dbp:icd9",
    "DRUGBANK": "dbo:drugbank dbp:drugbank",
}
# An infobox field may hold several codes, a range, or a remark in brackets.
_CODE_FORMS = {
    "MESH": re.compile(r"\b[CD]\d{6}(?:\d{3})?\b"),
    "OMIM": re.compile(r"\b\d{6}\b"),
    "ICD10": re.compile(r"\b[A-Z]\d\d(?:\.\d+)?(?:-[A-Z]\d\d(?:\.\d+)?)?\b"),
    "ICD9": re.compile(r"(?<![\w.])[EV]?\d{2,3}(?:\.\d\d?)?(?:-[EV]?\d{2,3}(?:\.\d\d?)?)?\b"),
    "DRUGBANK": re.compile(r"\bDB\d{5}\b"),
}
# What a vocabulary's header says of it, the most telling predicate first.
_HEADER_CLASSES = ("owl:Ontology", "skos:ConceptScheme")
_VERSIONS = ("owl:versionInfo", "owl:versionIRI")
_LICENCES = ("dct:license", "dc:license", "cc:license", "schema:license", "dct:rights", "dc:rights")
_MEANINGS = {
    **{predicate: ("name", kind) for kind, predicates in _NAMES.items() for predicate in predicates.split()},
    **{predicate: ("code", prefix) for prefix, predicates in _CODES.items() for predicate in predicates.split()},
    **dict.fromkeys(("owl:sameAs", "owl:equivalentClass", "skos:exactMatch", "oboInOwl:hasDbXref"), ("xref", "")),
    **dict.fromkeys(("skos:definition", "IAO:0000115"), ("definition", "")),
    **dict.fromkeys(("rdfs:subClassOf", "skos:broader", "skos:broaderTransitive"), ("relation", "IS_A")),
    **dict.fromkeys(("skos:narrower", "skos:narrowerTransitive"), ("inverse", "IS_A")),
    **{predicate: ("header", predicate) for predicate in _VERSIONS + _LICENCES},
    "rdf:type": ("class", ""),
    "owl:deprecated": ("deprecated", ""),
    "dbo:wikiPageRedirects": ("redirect", ""),
    "dbo:wikiPageDisambiguates": ("disambiguates", ""),
    "skosxl:prefLabel": ("label", "preferred"),
    "skosxl:altLabel": ("label", "synonym"),
    "skosxl:hiddenLabel": ("label", "synonym"),
    "skosxl:literalForm": ("label_text", ""),
}
# Page links, categories, templates and provenance say how a wiki is made, and would swamp what it states.
_IGNORED = re.compile(r"db[op]:wikiPage|dct:subject$|prov:|skos:(inScheme|topConceptOf|hasTopConcept)|oboInOwl:")
_WIKI_PAGE = re.compile(r"dbr[^:]*:(Category|File|Template|Wikipedia|Portal|Kategorie|Catégorie|Categoría):(?!_)")
_SCHEMA = ("dbo:", "dbp:", "yago:", "umbel-rc:", "schema:", "foaf:", "rdf:", "rdfs:", "owl:", "skos:", "oboInOwl:")
_NOT_CONCEPTS = re.compile(r"(rdf|owl):\w*Property|owl:Ontology|rdfs:Datatype|skos:(ConceptScheme|\w*Collection)")
_SAYS_NOTHING = {"owl:Thing", "owl:Class", "rdfs:Class", "rdfs:Resource", "owl:NamedIndividual", "skos:Concept"}
_DBPEDIA = ("dbr:", "dbr-", "dbo:", "dbp:", "yago:", "umbel-rc:")


@dataclass(slots=True)
class Summary:
    """What some statements show about their file.

    `dbpedia_lead` is by how many DBpedia's subjects outnumber the others. `headers` are the subjects that stand for a
    whole vocabulary, and `stated` holds the version or licence that is given for a subject, by subject and predicate.
    """

    statements: int = 0
    dbpedia_lead: int = 0
    uses_mesh_vocabulary: bool = False
    headers: list[str] = field(default_factory=list)
    stated: dict[tuple[str, str], str] = field(default_factory=dict)

    def add(self, other: "Summary") -> None:
        self.statements += other.statements
        self.dbpedia_lead += other.dbpedia_lead
        self.uses_mesh_vocabulary |= other.uses_mesh_vocabulary
        self.headers += other.headers
        self.stated |= other.stated

    @property
    def family(self) -> str:
        return "dbpedia" if self.dbpedia_lead > 0 else "mesh" if self.uses_mesh_vocabulary else ""

    @property
    def version(self) -> str:
        return self._first(_VERSIONS)

    @property
    def licence(self) -> str:
        return self._first(_LICENCES)

    def _first(self, predicates: Sequence[str]) -> str:
        keys = ((header, predicate) for header in self.headers for predicate in predicates)
        return next((" ".join(self.stated[key].split()) for key in keys if key in self.stated), "")


@lru_cache(maxsize=1 << 16)
def _meaning(iri: str) -> tuple[str, str]:
    predicate = curie(iri)
    if predicate in _MEANINGS:
        return _MEANINGS[predicate]
    if predicate.startswith("meshv:"):
        return "mesh", predicate.removeprefix("meshv:")
    if _IGNORED.match(predicate):
        return "ignored", ""
    return "infobox" if predicate.startswith(("dbo:", "dbp:", "foaf:")) else "relation", relationship_type(predicate)


def add_statements(quads: Iterable[Quad], facts: Facts, languages: Sequence[str]) -> Summary:
    """Adds what the statements say about concepts to `facts`, and returns what they say about their file."""
    editions = tuple("dbr:" if language == "en" else f"dbr-{language}:" for language in languages)
    add, summary = facts.add, Summary()
    last, subject, wiki, wanted, count, dbpedia_lead = "", "", False, False, 0, 0
    for quad in quads:
        count += 1
        node = quad.subject
        if type(node) is not NamedNode:
            continue
        if (iri := node.value) != last:
            # Files list a subject's statements together, so this is worked out once for several.
            last, subject = iri, curie(iri)
            wiki = subject.startswith(("dbr:", "dbr-"))
            wanted = not (subject.count(":") > 1 and _WIKI_PAGE.match(subject) if wiki else is_mesh_part(subject))
            dbpedia_lead += 1 if wiki or subject.startswith(_DBPEDIA) else -1
        role, detail = _meaning(quad.predicate.value)
        if not (wanted or role == "mesh") or role == "ignored":
            continue
        value = quad.object
        if role == "header":
            if isinstance(value, NamedNode | Literal):
                summary.stated[subject, detail] = value.value
        elif type(value) is NamedNode:
            target = curie(value.value)
            if role == "mesh" or (role == "class" and target.startswith("meshv:")):
                summary.uses_mesh_vocabulary = True
                add_mesh_statement(facts, subject, detail or "type", target)
            elif role == "infobox":
                if not wiki or target.startswith("dbr"):
                    add("relation", subject, detail, target)
            elif role in ("redirect", "disambiguates"):
                if not wiki or subject.startswith(editions):
                    add(role, subject, "", target)
            else:
                if role == "class" and target in _HEADER_CLASSES:
                    summary.headers.append(subject)
                _add_link(facts, subject, role, detail, target, wiki)
        elif type(value) is Literal and role != "infobox":
            language = value.language
            if language is None or language in languages or language.partition("-")[0] in languages:
                foreign = language is not None and not language.startswith(languages[0])
                _add_text(facts, subject, role, detail, value.value, wiki, foreign)
    summary.statements, summary.dbpedia_lead = count, dbpedia_lead
    return summary


def _add_link(facts: Facts, subject: str, role: str, detail: str, target: str, wiki: bool) -> None:
    if role == "class":
        if _NOT_CONCEPTS.fullmatch(target):
            facts.add("hidden", subject)
        elif target not in _SAYS_NOTHING:
            facts.add("class", subject, "", target)
    elif role in ("relation", "label"):
        facts.add(role, subject, detail, target)
    elif role == "inverse":
        facts.add("relation", target, detail, subject)
    elif role == "xref" and (code := written_xref(target)) and not (wiki and code.startswith("dbr:")):
        facts.add("xref", subject, "", code)


def _add_text(facts: Facts, subject: str, role: str, detail: str, text: str, wiki: bool, foreign: bool) -> None:
    if role == "name":
        # DBpedia's foaf:name is whatever an infobox was headed with, and often names something else.
        if not (detail == "proposed" if wiki else subject.startswith(_SCHEMA)):
            if detail in ("preferred", "label"):
                detail = "proposed" if foreign else "preferred" if wiki else detail
            facts.add("name", subject, detail, text)
    elif role == "mesh":
        add_mesh_statement(facts, subject, detail, text)
    elif role == "code":
        for code in _CODE_FORMS[detail].findall(text.partition("(")[0]):
            facts.add("xref", subject, "", f"{detail}:{code}")
    elif role == "xref" and (code := written_xref(text)):
        facts.add("xref", subject, "", code)
    elif role in ("definition", "label_text"):
        facts.add(role, subject, "", text)
    elif role == "deprecated" and text in ("true", "1"):
        facts.add("hidden", subject)
