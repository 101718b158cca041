"""A small knowledge base with kinds, a drug class and a product, and posts whose entities are written out."""

import re

from kbgraph.loader.records import Concept, Name, Relation
from kbgraph.results import Document, Entity, LinkedConcept

KB = "clinic"
_DRUGS = "ibuprofen", "naproxen", "ketoprofen", "painaway", "nsaid", "metformin"
_DISORDERS = "diabetes", "gestational diabetes", "insulin resistant diabetes", "asthma", "headache", "nausea", "gout"


def id_of(name):
    return f"CLINIC:{name.replace(' ', '_')}"


RECORDS = [
    *(Concept(id_of(name), "drug") for name in _DRUGS),
    *(Concept(id_of(name), "disorder", (), ("ICD10CM:J45",) if name == "asthma" else ()) for name in _DISORDERS),
    *(Name(id_of(name), name.capitalize(), "preferred") for name in _DRUGS + _DISORDERS),
    Name(id_of("nausea"), "queasiness"),
    *(
        Relation(id_of(subject), predicate, id_of(object_))
        for subject, predicate, object_ in [
            ("gestational diabetes", "IS_A", "diabetes"),
            ("insulin resistant diabetes", "IS_A", "diabetes"),
            ("ibuprofen", "HAS_ACTION", "nsaid"),
            ("naproxen", "HAS_ACTION", "nsaid"),
            ("ketoprofen", "HAS_ACTION", "nsaid"),
            ("ketoprofen", "TREATS", "nausea"),
            ("painaway", "HAS_INGREDIENT", "ibuprofen"),
            ("ibuprofen", "TREATS", "headache"),
        ]
    ),
]
_MARKED = re.compile(r"\[([-*@?]*)([^]]+)\]")


def post(id_, marked, asks=(), **columns):
    """Brackets mark entities, so that no model decides them: - negated, * topic, @ someone else's, ? hypothetical."""
    entities = []
    for match in _MARKED.finditer(marked):
        marks, words = match.groups()
        start = len(_MARKED.sub(r"\2", marked[: match.start()]))
        span, name = (start, start + len(words)), words.lower().replace("queasiness", "nausea")
        concepts = (LinkedConcept(id_of(name), KB, name, 0.75, *span, (), ()),) if name in _DRUGS + _DISORDERS else ()
        context = {"negated": "-" in marks, "hypothetical": "?" in marks}
        context["experiencer"] = "other" if "@" in marks else "self"
        type_ = "drug" if name in _DRUGS else "disorder"
        entities.append(Entity(*span, words, type_, "*" in marks, 0.5, concepts, **context))
    return Document(id_, _MARKED.sub(r"\2", marked), tuple(entities), asks=asks, columns=columns)


def cypher(graph, query, **parameters):
    return [tuple(row) for row in graph.driver.execute_query(query, parameters).records]
