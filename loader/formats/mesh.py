"""The statements of NLM's MeSH RDF become facts.

Its records, the descriptors and supplementary records, are the concepts. A record's other names lie two steps away,
on the terms of its MeSH concepts, so they are gathered later, by `assembly/sql/mesh.sql`.
"""

import re

from kbgraph.loader.facts import Facts

_RECORD = re.compile(r"MESH:[CD]\d{6}(?:\d{3})?")
# These are parts of a record, and never concepts: MeSH concepts, terms, qualifiers, pairs, tree numbers and the schema.
_PART = re.compile(r"MESH:(?:[MTQ]\d{6,}|D\d{6,}Q\d+|[A-Z]\d\d(?:\.\d+)*)|meshv:.*")
_GATHERED = {"concept", "preferredConcept", "term", "preferredTerm", "prefLabel", "altLabel", "scopeNote", "treeNumber"}
_RELATIONS = {
    "broaderDescriptor": "IS_A",
    # A supplementary record is filed under headings that may be its kind, or only one of its features.
    "preferredMappedTo": "NARROWER_THAN",
    "mappedTo": "NARROWER_THAN",
    "pharmacologicalAction": "PHARMACOLOGICAL_ACTION",
    "seeAlso": "SEE_ALSO",
}


def is_mesh_part(id: str) -> bool:
    return bool(_PART.fullmatch(id))


def add_mesh_statement(facts: Facts, subject: str, predicate: str, value: str) -> None:
    """Adds a statement in MeSH's own vocabulary. `predicate` is without its prefix, and "type" for `rdf:type`."""
    if predicate in _GATHERED:
        facts.add("mesh", subject, predicate, value)
    elif not _RECORD.fullmatch(subject):
        return
    elif predicate == "type":
        facts.add("mesh", subject, predicate, value.removeprefix("meshv:"))
    elif predicate == "active" and value in ("false", "0"):
        facts.add("hidden", subject)
    elif predicate in _RELATIONS and (heading := _RECORD.match(value.partition("Q")[0])):
        facts.add("relation", subject, _RELATIONS[predicate], heading[0], "MeSH")
        facts.add("mesh", subject, predicate, heading[0])
