"""What users stored with an earlier release opens whole. `released/README.md` says how the files were made."""

import base64
import json
from pathlib import Path

import pytest

from kbgraph import connect
from kbgraph.loader import loading

RELEASED = Path(__file__).with_name("released")
LINES = [json.loads(line) for line in (RELEASED / "graph.jsonl").read_text(encoding="utf-8").splitlines()]
SAVED = {
    "q1": "I take albuterol and have no cough. What causes asthma?",
    "2": "Zoë 😀 has zoom head. What causes gout?",
    "q3": "Thank you, and goodbye.",
}


def replay(library):
    nodes = {}
    for line in LINES:
        properties = {
            name: base64.b64decode(value["base64"]) if isinstance(value, dict) else value
            for name, value in line.get("properties", {}).items()
        }
        if "schema" in line:
            library.query(line["schema"].replace(" FOR ", " IF NOT EXISTS FOR ", 1))
        elif "node" in line:
            create = "CREATE (node:$($labels)) SET node = $properties RETURN elementId(node)"
            [(nodes[line["node"]],)] = library.query(create, labels=line["labels"], properties=properties)
        else:
            create = """MATCH (start), (end) WHERE elementId(start) = $start AND elementId(end) = $end
                        CREATE (start)-[relationship:$($type)]->(end) SET relationship = $properties"""
            ends = {"start": nodes[line["start"]], "end": nodes[line["end"]]}
            library.query(create, type=line["relationship"], properties=properties, **ends)
    library.query("CALL db.awaitIndexes()")


@pytest.fixture(scope="module")
def kb(shared_library, loader_home):
    replay(shared_library)
    with connect(home=loader_home) as connection:
        connection.prepare()
        yield connection


def facts(library):
    """What a user's queries can see of each concept, name, relation and mention."""
    return {
        *library.query("MATCH (c:Concept) RETURN c.kb, c.id, c.name, c.type"),
        *library.query("MATCH (c:Concept) UNWIND c.xrefs AS xref RETURN c.kb, c.id, xref"),
        *library.query("MATCH (:Name)-[n:NAMES]->(c) RETURN c.kb, c.id, n.text, n.kind"),
        *library.query("MATCH (a:Concept)-[r]->(b:Concept) RETURN a.kb, a.id, type(r), b.kb, b.id"),
        *library.query("MATCH (d:Document)-[m:MENTIONS]->(c) RETURN d.id, d.text, m.start, m.end, m.topic, c.kb, c.id"),
    }


def stored_facts():
    """The same, read from the file."""
    nodes = {line["node"]: line["properties"] for line in LINES if "node" in line}
    for line in LINES:
        if "Concept" in line.get("labels", ()):
            concept = line["properties"]
            yield concept["kb"], concept["id"], concept["name"], concept["type"]
            yield from ((concept["kb"], concept["id"], xref) for xref in concept.get("xrefs", ()))
        elif "relationship" in line:
            start, end, own = nodes[line["start"]], nodes[line["end"]], line["properties"]
            if line["relationship"] == "NAMES":
                yield end["kb"], end["id"], own["text"], own["kind"]
            elif line["relationship"] == "MENTIONS":
                yield start["id"], start["text"], own["start"], own["end"], own["topic"], end["kb"], end["id"]
            else:
                yield start["kb"], start["id"], line["relationship"], end["kb"], end["id"]


def linked(kb, text):
    return {concept.id for entity in kb.link(text).entities for concept in entity.concepts}


def test_the_graph_opens_with_nothing_lost_and_the_starter_stays_unloaded(kb, shared_library):
    assert [one.name for one in kb.knowledge_bases()] == ["clinic", "lungs"]
    assert set(stored_facts()) - facts(shared_library) == set()
    assert {document.id: document.text for document in kb.saved()} == SAVED


def test_its_names_are_linked_and_searched(kb):
    assert {"dbr:Salbutamol", "dbr:Asthma"} <= linked(kb, "Does albuterol help a wheezy chest?")
    assert "term:screen_headache" in {match.id for match in kb.lookup("headache")}


def test_its_models_find_what_they_were_taught(kb, loader_home):
    with connect(home=loader_home, model=[RELEASED / "topics.npz", RELEASED / "terms.npz"]) as own:
        entities = own.link("I had gout and took salbutamol. What causes migraine?").entities
        topics = [entity.text for entity in entities if entity.topic]
        terms = [term.text for term in own.tag("I enjoy pottery despite eczema.").terms]
    assert (topics, terms) == (["migraine"], ["pottery"])


def test_it_can_be_built_again_from_its_records_alone(kb, shared_library):
    """This is what happens when a later kbgraph changes the layout or the names' keys."""
    before = shared_library.loads()
    shared_library.query("MATCH (kb:KnowledgeBase) SET kb.normalisation = 0")
    assert loading.upgrade(kb.graph, kb.knowledge_bases())
    assert not set(shared_library.loads().values()) & set(before.values())
    assert set(stored_facts()) - facts(shared_library) == set()
    assert "term:screen_headache" in linked(kb, "What causes zoom head?")


def test_its_saved_questions_gain_their_negations_and_lose_nothing(kb, shared_library):
    keys = [document.key for document in kb.saved()]
    assert kb.relink().texts == len(SAVED)  # The first use upgrades them, and this changes nothing else.
    assert [document.key for document in kb.saved(collection="earlier")] == keys
    assert set(stored_facts()) - facts(shared_library) == set()
    assert set(shared_library.query("MATCH ()-[m:MENTIONS {negated: true}]->() RETURN m.text")) == {("cough",)}


def test_a_saved_question_is_still_one_document_when_saved_again_and_can_be_forgotten(kb):
    kb.save([kb.link(SAVED["q1"], id="q1"), kb.link(SAVED["2"], id=2)])
    assert sorted(document.id for document in kb.saved()) == sorted(SAVED)
    assert kb.forget("q3") == 1
