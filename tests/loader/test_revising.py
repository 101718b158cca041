"""A small change to a large knowledge base is made in place, and gives the graph that a whole load would."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from loaded_graph import atom, label

from kbgraph import connect
from kbgraph.cypher.catalogue import knowledge_bases
from kbgraph.loader.records import Concept, Name
from kbgraph.loader.store import bookkeeping

WORDS = "gout", "acne", "flu", "Flu", "cold", "mumps", "rash"
DISEASES = """
dbr:Gout rdfs:label "Gout"@en ; a dbo:Disease ; dbo:meshId "D006073" .
dbr:Acne rdfs:label "Acne"@en ; a dbo:Disease .
"""


@pytest.fixture(autouse=True)
def every_size_is_large(monkeypatch):
    monkeypatch.setattr("kbgraph.loader.store.revising.FEWEST_CONCEPTS", 1)


def entry(library, name="dbpedia"):
    return next(kb for kb in knowledge_bases(library.graph) if kb.name == name)


def everything(library, name):
    load = library.loads()[name]
    nodes = library.query(f"MATCH (n:Concept_{load}|Name_{load}) RETURN coalesce(n.id, n.key), labels(n)")
    labels = sorted((id, sorted(one.replace(load, "") for one in own)) for id, own in nodes)
    ties = library.query(
        f"MATCH (c:Concept_{load})-[r:SAME_AS|HAS_TYPE]-(other) RETURN c.id, startNode(r) = c, other.id, other.name"
    )
    kb = entry(library, name)
    return library.content(name), labels, sorted(ties), (kb.concepts, kb.names, kb.relations)


def statements(chance, count):
    def page():
        return f"dbr:P{chance.randrange(12)}"

    makers = [
        lambda: f'rdfs:label "{chance.choice(WORDS)}"@en',
        lambda: f'rdfs:label "{chance.choice(WORDS)} (band)"@en',
        lambda: f'dbo:synonym "{chance.choice(WORDS)}"@en',
        lambda: f"a dbo:{chance.choice(['Disease', 'Drug', 'Band'])}",
        lambda: f"dbo:{chance.choice(['symptom', 'genre'])} {page()}",
        lambda: f"dbo:{chance.choice(['symptom', 'wikiPageRedirects', 'wikiPageDisambiguates'])} {page()}",
        lambda: f'dbo:meshId "D00000{chance.randrange(4)}"',
    ]
    return "".join(f"{page()} {chance.choice(makers)()} .\n" for _ in range(count))


def test_revisions_give_the_same_graph_as_a_whole_load(library):
    headings = [(f"MESH:D00000{number}", word) for number, word in enumerate(WORDS[:4])]
    library.records("mesh", [record for id, word in headings for record in (Concept(id, "disorder"), Name(id, word))])
    chance = random.Random(0)
    base = library.turtle("base.ttl", DISEASES + statements(chance, 25))
    library.load(base, library.turtle("more.ttl", statements(chance, 15)))
    seen = []
    for _ in range(4):
        load, more = entry(library).load, library.turtle("more.ttl", statements(chance, 20))
        assert library.load(more).outcome == "updated"
        assert (entry(library).load, entry(library).revision) == (load, 1) and not library.debris()
        seen.append(everything(library, "dbpedia"))
        library.load(base, more, replace=True)
        assert entry(library).load != load and everything(library, "dbpedia") == seen[-1]
    assert len({tuple(ties) for _, _, ties, _ in seen}) > 2 and len({counts[0] for *_, counts in seen}) > 1


def test_a_revision_changes_semantic_types(library):
    names = library.write("MRCONSO.RRF", atom("C0000001", "Gout") + atom("C0000002", "Aspirin"))
    library.load(names, library.write("MRSTY.RRF", "C0000001|T033|A|Finding|AT1||\n"))
    types = library.write("MRSTY.RRF", "C0000001|T047|A|Disease or Syndrome|AT1||\nC0000002|T121|A|Drug|AT2||\n")
    library.load(types)
    revised = everything(library, "umls")
    assert entry(library, "umls").revision == 1
    assert library.query("MATCH (type:SemanticType) RETURN type.id ORDER BY type.id") == [("T047",), ("T121",)]
    library.load(names, types, replace=True)
    assert everything(library, "umls") == revised


def test_a_large_change_is_written_whole(library, monkeypatch):
    monkeypatch.setattr("kbgraph.loader.store.revising._MOST_RECORDS", 3)
    library.load(library.turtle("base.ttl", DISEASES))
    library.load(library.write("one.nt", label("One")))
    assert entry(library).revision == 1
    library.load(library.write("two.nt", label("Two") + label("Three")))
    assert (entry(library).revision, entry(library).concepts) == (0, 5)


def test_a_table_follows_a_change_to_a_concept_that_it_borrowed(library):
    library.load(library.turtle("base.ttl", DISEASES))
    library.load(library.write("terms.csv", "id,synonyms\nMESH:D006073,angry toe\n"))
    library.load(library.turtle("acne.ttl", 'dbr:Acne dbo:omim "604324" .'))
    assert entry(library).revision == 1
    library.load(library.turtle("gout.ttl", 'dbr:Gout dbo:omim "138900" .'))
    assert "OMIM:138900" in library.concepts("terms")["MESH:D006073"]["xrefs"]


def test_a_connection_links_to_the_revision_and_saved_texts_keep_their_concepts(library, loader_home):
    def ids(text):
        return [concept.id for entity in kb.link(text, kbs=["dbpedia"]).entities for concept in entity.concepts]

    def mentioned():
        return sorted(id for (id,) in library.query("MATCH ()-[:MENTIONS]->(concept) RETURN concept.id"))

    library.load(library.turtle("base.ttl", DISEASES))
    with connect(home=loader_home) as kb:
        assert ids("I have gout and scurvy.") == ["dbr:Gout"]
        scurvy = 'dbr:Scurvy rdfs:label "Scurvy"@en ; a dbo:Disease . dbr:Gout dbo:symptom dbr:Scurvy .'
        library.load(library.turtle("more.ttl", scurvy))
        assert ids("I have gout and scurvy.") == ["dbr:Gout", "dbr:Scurvy"]
        kb.save([kb.link("I have gout and scurvy.", kbs=["dbpedia"])])
    library.load(library.turtle("more.ttl", scurvy + 'dbr:Gout dbo:synonym "podagra"@en .'))
    assert entry(library).revision == 2 and mentioned() == ["dbr:Gout", "dbr:Scurvy"]
    report = library.load(library.write("more.ttl", label("Other")))
    assert mentioned() == ["dbr:Gout"] and "1 saved text mentions a concept that is gone" in report.notes[-1]
    library.load(library.turtle("more.ttl", scurvy))
    assert mentioned() == ["dbr:Gout", "dbr:Scurvy"]


@pytest.mark.parametrize("is_committed", [True, False], ids=["committed", "abandoned"])
def test_a_reader_waits_for_an_announced_revision(library, monkeypatch, is_committed):
    library.load(library.turtle("base.ttl", DISEASES))
    before, commit = everything(library, "dbpedia"), bookkeeping.commit
    announced, may_go_on = threading.Event(), threading.Event()

    def halting(graph, *steps, **options):
        rows = commit(graph, *steps, **options)
        if steps[0][0] == "revise/announce":
            announced.set()
            may_go_on.wait(60)
            if not is_committed:
                raise KeyboardInterrupt
        return rows

    monkeypatch.setattr(bookkeeping, "commit", halting)
    with ThreadPoolExecutor() as pool:
        loader = pool.submit(library.load, library.write("more.nt", label("More")))
        assert announced.wait(60) and "" in library.graph.run("loads_in_use")[0]["loads"]
        reader = pool.submit(entry, library)
        with pytest.raises(TimeoutError):
            reader.result(0.5)
        may_go_on.set()
        assert reader.result().revision == is_committed and (loader.exception() is None) == is_committed
    assert library.graph.run("loads_in_use")[0]["loads"] == [entry(library).state]
    assert (everything(library, "dbpedia") == before) != is_committed
