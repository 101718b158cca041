"""Loading again, unloading and upgrading lose nothing."""

import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from loaded_graph import label

from kbgraph.common.errors import InputError, ServerError
from kbgraph.common.normalise import name_key
from kbgraph.cypher.catalogue import knowledge_bases
from kbgraph.loader import loading
from kbgraph.loader.assembly import assemble
from kbgraph.loader.facts import FactWriter
from kbgraph.loader.keys import cached_name_key
from kbgraph.loader.manifest import Part, revise
from kbgraph.loader.records import Concept, Name, Relation


def concept(id, *xrefs):
    return [Concept(id, "disorder", (), xrefs), Name(id, f"Name of {id}", "preferred")]


def test_files_one_at_a_time_give_the_same_graph_as_together(library):
    paths = [
        library.write("empty.ttl", ""),
        library.turtle("links.ttl", "dbr:Asthma dbo:symptom dbr:Wheezing ."),
        library.turtle("types.ttl", "dbr:Asthma a dbo:Disease . dbr:Wheezing dbo:wikiPageRedirects dbr:Wheeze ."),
        library.write("labels.nt", label("Asthma") + label("Wheeze", "A wheeze")),
    ]
    library.load(*paths[::-1], name="together")
    for path in paths:
        library.load(path)
        path.unlink()
    together, apart = library.content("together"), library.content("dbpedia")
    assert apart[0] == {id: concept | {"kb": "dbpedia"} for id, concept in together[0].items()}
    assert apart[1:] == together[1:] and apart[2] == [("dbr:Asthma", "SYMPTOM", "dbr:Wheeze")]


def test_each_load_says_whether_it_added_replaced_or_changed_nothing(library):
    def load(path, **options):
        report = library.load(path, **options)
        return report.outcome, [file.outcome for file in report.files], set(library.concepts("dbpedia"))

    first, second = library.write("dump/a.nt", label("A1")), library.write("dump/b.nt", label("B1"))
    assert load(first.parent) == ("created", ["added", "added"], {"dbr:A1", "dbr:B1"})
    before = library.loads()
    assert load(first)[:2] == ("unchanged", ["unchanged"])
    assert load(shutil.copy(first, library.folder / "copy.nt"))[:2] == ("unchanged", ["duplicate"])
    assert library.loads() == before
    first.write_text(label("A2"))
    assert load(first) == ("updated", ["replaced"], {"dbr:A2", "dbr:B1"})
    second.unlink()
    assert load(first.parent) == ("updated", ["unchanged", "removed"], {"dbr:A2"})
    assert load(library.folder / "copy.nt", replace=True) == ("started afresh", ["added"], {"dbr:A1"})
    assert not library.debris()


@given(st.lists(st.dictionaries(st.sampled_from("abcd"), st.sampled_from("wxyz"), min_size=1), max_size=5))
def test_whatever_a_load_was_given_is_held_after_it(loads):
    held = []
    for files in loads:
        new = [Part(path, path, path, content, content, "") for path, content in files.items()]
        untouched = [part for part in held if part.slot not in files]
        held, _, _ = revise(held, new)
        assert {part.digest for part in held} == {part.digest for part in untouched + new}


@pytest.mark.parametrize("few", [1, 100], ids=["a large load", "a small load"])
def test_concepts_that_share_a_one_to_one_id_are_joined_whichever_came_first(library, monkeypatch, few):
    monkeypatch.setattr("kbgraph.loader.store.joins._FEW_IDS", few)
    left = ["L:1 MESH:D1", "L:2 ICD10:J45", "L:3 OMIM:3", "L:4 OMIM:3", "L:5 UMLS:C5", "L:6 OMIM:6 OMIM:7"]
    right = ["MESH:D1", "R:1 MESH:D1", "R:2 ICD10:J45", "R:3 OMIM:3", "R:5 UMLS:C5", "R:6 OMIM:6", "R:7 OMIM:7"]

    def load(name, concepts):
        library.records(name, [record for ids in concepts for record in concept(*ids.split())])
        return library.same_as()

    assert load("left", left) == []
    assert load("right", right) == load("left", left) == [("L:1", "MESH:D1"), ("L:5", "R:5")]


def test_names_settle_which_of_several_concepts_with_one_id_is_the_same(library):
    def load(name, rows):
        records = []
        for ids, preferred, *synonyms in rows:
            id, *xrefs = ids.split()
            records += [Concept(id, "disorder", (), tuple(xrefs)), Name(id, preferred, "preferred")]
            records += [Name(id, synonym) for synonym in synonyms]
        library.records(name, records)
        return library.same_as()

    pages = [
        ("P:stroke MESH:D1", "Stroke"),
        ("P:silent MESH:D1", "Silent stroke"),
        ("P:paracetamol MESH:D2", "Paracetamol"),
        ("P:poisoning MESH:D2", "Paracetamol poisoning"),
        ("P:gout MESH:D3 OMIM:3", "Gout"),
        ("P:lupus OMIM:4", "Lupus"),
        ("P:fabry OMIM:5", "Fabry's disease"),
    ]
    terms = [
        ("MESH:D1", "Strokes", "Silent stroke"),
        ("MESH:D2", "Acetaminophen", "paracetamol"),
        ("MESH:D3", "Podagra"),
        ("T:3 OMIM:3", "gout, susceptibility to 1"),
        ("T:4 OMIM:4", "lupus, susceptibility to 1"),
        ("T:5 OMIM:5", "Fabry disease"),
    ]
    expected = [("P:fabry", "T:5"), ("P:gout", "MESH:D3"), ("P:paracetamol", "MESH:D2"), ("P:stroke", "MESH:D1")]
    load("pages", pages)
    assert load("terms", terms) == load("pages", pages) == expected


def test_documents_and_a_users_own_nodes_outlive_a_reload_and_an_unload(library):
    library.records("mine", concept("A:1"))
    library.query(
        """MATCH (c:Concept {id: 'A:1'})
           CREATE (:Document:Kbgraph:KbgraphDocument {key: 'k', id: 'q', text: 'gout', mention_kbs: ['gone', 'mine'],
                   mention_concepts: ['A:1', 'A:1'], mention_starts: [1, 0], mention_ends: [2, 4],
                   mention_topics: [false, true]})-[:MENTIONS {start: 0, end: 4, topic: true}]->(c),
                  (:Concept {kb: 'mine'})-[:NAMES]->(:Name), (:KnowledgeBase {name: 'mine'}),
                  (:SemanticType), (:Load)"""
    )
    mentions = "MATCH (:Document)-[m:MENTIONS]->(c) RETURN c.id, m.start, m.end, m.topic"
    library.records("mine", concept("A:1") + concept("A:2"))
    assert library.query(mentions) == [("A:1", 0, 4, True)]
    loading.unload(library.graph, "mine")
    assert library.query("MATCH (n) WHERE NOT n:Kbgraph RETURN count(n)") == [(5,)]
    assert library.query("MATCH (n:Kbgraph&!Unloaded) RETURN n.text") == [("gout",)]
    assert loading.was_unloaded(library.graph, "mine")
    library.records("mine", concept("A:1"))
    assert library.query(mentions) == [("A:1", 0, 4, True)] and not loading.was_unloaded(library.graph, "mine")
    library.records("mine", concept("A:2", "A:1"))  # It was merged into another.
    assert library.query(mentions) == [("A:2", 0, 4, True)]
    library.records("mine", concept("A:2", "A:1") + concept("A:3", "A:1"))
    assert library.query(mentions) == []


def test_records_of_a_recipe_that_is_loaded_already_are_never_read(library):
    library.records("starter", concept("A:1"), recipe="one")
    unread = iter(concept("A:2"))
    assert library.records("starter", unread, recipe="one").outcome == "unchanged"
    library.records("starter", unread, recipe="two")
    assert set(library.concepts("starter")) == {"A:2"}


def test_a_graph_keyed_by_another_version_is_keyed_again_without_its_files(library):
    path = library.write("labels.nt", label("Migraines"))
    library.load(path)
    path.unlink()
    assert not loading.upgrade(library.graph, knowledge_bases(library.graph))
    library.query("MATCH (kb:KnowledgeBase), (name:Name) SET kb.normalisation = 0, name.key = 'old key'")
    assert loading.upgrade(library.graph, knowledge_bases(library.graph))
    assert library.query("MATCH (name:Name) RETURN name.key") == [(name_key("Migraines"),)]
    assert not loading.upgrade(library.graph, knowledge_bases(library.graph))


@given(st.text(st.sampled_from(" \t\u00a0\u00ad\u0301'’s-,1aIé") | st.characters()))
def test_the_loaders_quicker_keys_are_those_that_the_linker_looks_for(name):
    assert cached_name_key(name) == name_key(name)


def test_a_graph_of_a_newer_format_is_refused(library):
    library.records("mine", concept("A:1"))
    library.query("MATCH (kb:KnowledgeBase) SET kb.format = kb.format + 1")
    try:
        with pytest.raises(ServerError, match="Upgrade kbgraph"):
            loading.upgrade(library.graph, knowledge_bases(library.graph))
        with pytest.raises(ServerError, match="Upgrade kbgraph"):
            library.records("other", concept("A:1"))
    finally:
        library.query("MATCH (kb:KnowledgeBase) SET kb.format = kb.format - 1")


def test_names_and_predicates_stay_text(library):
    name = "it's `mine` }) DETACH DELETE n //"
    statements = """ex:a rdfs:label "A1" ; <http://example.org/%60%5D-%3E()> ex:b . ex:b rdfs:label "$x `'}" ."""
    library.load(library.turtle("a [1].ttl", statements), name=name)
    assert len(library.relations(name)) == 1
    assert library.names(name, "http://example.org/b") == {"$x `'}": "preferred"}


def test_files_cannot_take_the_starters_name(library):
    with pytest.raises(InputError, match="belongs to the built-in"):
        library.load(library.write("starter.csv", "name\nGout\n"))


def test_the_commands_say_what_they_did(library, loader_home, kbgraph):
    home = {"KBGRAPH_HOME": loader_home}
    path = library.write("labels.nt", label("Gout") + label("Bad space") + label("Acne"))
    loaded = kbgraph("load", path, env=home)
    assert loaded.stdout.splitlines()[:2] == [
        "dbpedia: created. It holds 2 concepts, 2 names, 0 relations.",
        f"  {path}: added (2 statements, 1 bad line skipped)",
    ]
    assert "line 2: " in loaded.stdout
    (report,) = json.loads(kbgraph("load", path, "--format", "json", env=home).stdout)
    assert (report["outcome"], report["files"][0]["bad_lines"][0]["line"]) == ("unchanged", 2)
    missed = kbgraph("unload", "dbpdia", env=home)
    assert missed.returncode == 1 and missed.stderr.count("\n") == 1 and "These are: dbpedia" in missed.stderr
    assert kbgraph("unload", "dbpedia", env=home).stdout == "Unloaded dbpedia.\n" and library.loads() == {}


def test_a_name_of_thousands_of_concepts_is_one_node(library):
    names = [Name(f"A:{number}", text) for number in range(4_500) for text in ("Shared", f"Own {number}")]
    assert library.records("wide", names).names == 4_501
    assert library.query("MATCH (name:Name) RETURN count(name)") == [(4_501,)]
    assert {row[:2] for row in library.names("wide")} == {(name.concept, name.text) for name in names}


def test_pages_ingredients_and_sources_reach_the_graph(library):
    product = Concept("A:1", "drug", url="https://example.org/1", ingredients=("B", "A"), broader=("MESH:D1",))
    records = [product, Name("A:1", "Product"), Name("A:2", "Gout"), Relation("A:2", "IS_A", "A:1")]
    library.records("shop", [*records, Relation("A:1", "TREATS", "A:2", "Z"), Relation("A:1", "TREATS", "A:2", "Y")])
    assert library.query("MATCH (c:Concept) RETURN c.url, c.ingredients, c.broader ORDER BY c.id") == [
        ("https://example.org/1", ["A", "B"], ["MESH:D1"]),
        (None, None, None),
    ]
    relations = library.query("MATCH (:Concept)-[r]->(:Concept) RETURN type(r), r.source ORDER BY type(r)")
    assert relations == [("IS_A", None), ("TREATS", "Y; Z")]


@pytest.mark.parametrize("new_files", [0, 1])
def test_records_kept_without_a_source_column_are_still_read(tmp_path, new_files):
    old = {"role": ["name", "name", "relation"], "subject": ["A:1", "A:2", "A:1"]}
    old |= {"predicate": ["preferred", "preferred", "IS_A"], "object": ["Gout", "Arthritis", "A:2"]}
    pq.write_table(pa.table(old), tmp_path / "old.parquet")
    with FactWriter(tmp_path / "new.parquet") as facts:
        facts.add_records([Relation("A:2", "SEE", "A:1", "Z")])
    with assemble.open_tables(tmp_path) as tables:
        assemble.add_facts(tables, [tmp_path / "old.parquet", tmp_path / "new.parquet"][: 1 + new_files])
        assemble.assemble(tables, ["records"])
        assert assemble.count(tables, "relations") == 1 + new_files
        assert assemble.count(tables, "relation_sources") == new_files
