import re
import shlex
import sys
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from kbgraph.cli import browsing
from kbgraph.collection.browsing import Ready, browser_address, ready_query
from kbgraph.collection.exploring import neighbourhoods, paths_between
from kbgraph.collection.forgetting import delete_documents
from kbgraph.collection.literals import cypher_string
from kbgraph.collection.saving import saved_documents
from kbgraph.cypher.graph import only_reads
from kbgraph.results import Document, Entity, LinkedConcept
from service.ward import MARKUP, ODD_ID, QUESTION

NO_DESKTOP = "DISPLAY", "WAYLAND_DISPLAY", "BROWSER"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a real browser would open")


def document(id_, topic, *others):
    """Made here, so that what is saved does not depend on the topic model."""
    text, entities = " ".join([topic, *others]), []
    for word in topic, *others:
        start, end = text.index(word), text.index(word) + len(word)
        concept = LinkedConcept(f"WARD:{word}", "ward", word, 1.0, start, end, (), ())
        entities.append(Entity(start, end, word, "disorder", word == topic, 0.5, (concept,)))
    return Document(id_, text, tuple(entities))


DOCUMENTS = [
    document("q1", "asthma", "cough"),
    document(2, "asthma", "cough", "fever"),
    document(None, "bronchitis", "asthma"),
]


@pytest.fixture
def saved(kb):
    delete_documents(kb.graph, None)
    kb.save(DOCUMENTS)
    yield
    delete_documents(kb.graph, None)


def run(graph, cypher):
    return graph.driver.execute_query(cypher).records


def steps(paths):
    return {(step.start_node["name"], step.type, step.end_node["name"]) for path in paths for step in path}


@pytest.fixture
def ready(graph):
    """Runs a ready query as Neo4j Browser gets it."""
    return lambda query, *names: run(graph, ready_query(graph, query, [f"WARD:{name}" for name in names]))


@settings(max_examples=12)
@given(
    st.lists(st.text(st.characters(codec="utf-8")) | st.from_regex(r"(\\|'|u|0027|005c)+", fullmatch=True), min_size=20)
)
@example(["\\u0027 + 1 + \\u0027", "\\\\u005c'"])
def test_any_id_stays_a_string_in_a_query(graph, texts):
    assert run(graph, f"RETURN [{', '.join(map(cypher_string, texts))}]")[0][0] == texts


def test_no_ready_query_writes():
    assert all(only_reads(f"explore/{query}") for query in Ready)


@pytest.mark.parametrize("query", Ready)
def test_no_ready_query_matches_a_dynamic_label(graph, query):
    """Neo4j 5.26 would scan every node for it."""
    assert not re.search(r":\$|\$(any|all)?\(", ready_query(graph, query, ["WARD:asthma"]))


@pytest.mark.parametrize("query", [query for query in Ready if query.least_concepts])
def test_a_ready_query_finds_its_concepts_by_index(graph, query):
    plan = str(graph.driver.execute_query("EXPLAIN " + ready_query(graph, query, ["WARD:asthma"])).summary.plan)
    assert "NodeIndexSeek" in plan
    assert "Scan@" not in plan


def test_paths_join_concepts_directly_or_through_another(graph):
    found = paths_between(graph, ["WARD:bronchitis", "WARD:asthma", "WARD:cough", "WARD:knee"])
    names = [concept.name for concept in found.concepts]
    assert names == ["Bronchitis", "Asthma", "Cough", "Knee", "Lung disease"]
    assert {(names[edge.subject], edge.relation, names[edge.object]) for edge in found.relations} == {
        ("Asthma", "SYMPTOM", "Cough"),
        ("Asthma", "IS_A", "Lung disease"),
        ("Bronchitis", "IS_A", "Lung disease"),
    }


def test_browse_offers_the_style_for_ones_own_server(capsys, monkeypatch):
    monkeypatch.setattr("kbgraph.cli.browsing._open", lambda address: False)
    browsing.browse(style=True)
    assert parse_qs(urlsplit(capsys.readouterr().out.strip()).query)["arg"][0].startswith(':style {"node":')


def test_a_concept_is_found_by_an_xref_or_in_another_case(graph):
    for id_ in "WARDX:1", "ward:ASTHMA":
        assert [found.concept.id for found in neighbourhoods(graph, id_, ["ward"])] == ["WARD:asthma"]
    assert [found.concept.kb for found in neighbourhoods(graph, "WARDX:1")] == ["annex"]


def test_neighbourhood(ready):
    [row] = ready(Ready.NEIGHBOURHOOD, "lung")
    assert steps(row["paths"]) == {("Asthma", "IS_A", "Lung disease"), ("Bronchitis", "IS_A", "Lung disease")}


def test_why_two_concepts_cohere(ready):
    rows = ready(Ready.COHERENCE, "asthma", "salbutamol")
    assert steps(path for row in rows for path in row["triples"]) == {("Asthma", "MEDICATION", "Salbutamol")}
    by_type = steps(path for row in rows for path in row["by_type"])
    assert ("Pharmacologic Substance", "TREATS", "Disease or Syndrome") in by_type


def test_one_concept_across_knowledge_bases(ready):
    assert [(row["kb"], row["name"]) for row in ready(Ready.ACROSS, "asthma")] == [("annex", "Bronchial asthma")]


def test_the_sample_shows_each_knowledge_base(ready):
    shown = {row["concept"]["kb"]: row["concept"]["name"] for row in ready(Ready.SAMPLE)}
    assert (shown["ward"], shown["annex"]) == ("Asthma", "Bronchial asthma")


def test_a_topic_leads_to_its_questions_and_to_those_about_its_kinds(ready, saved):
    assert [row["document"]["text"] for row in ready(Ready.QUESTIONS, "asthma")] == [
        one.text for one in DOCUMENTS[1::-1]
    ]
    assert len(ready(Ready.QUESTIONS, "lung")) == 3
    assert ready(Ready.QUESTIONS, "cough") == []


def test_a_ready_query_keeps_to_the_knowledge_bases_asked_for(graph, saved):
    assert {row["concept"]["kb"] for row in run(graph, ready_query(graph, Ready.SAMPLE, kbs=["annex"]))} == {"annex"}
    assert {row["mention"] for row in run(graph, ready_query(graph, Ready.SAVED, kbs=["annex"]))} == {None}


def test_a_load_that_is_not_in_use_is_not_shown(graph, ready, saved):
    run(
        graph,
        """MATCH (asthma:Concept {id: 'WARD:asthma'}), (document:KbgraphDocument {id: 'q1'})
           CREATE (early:Concept:Kbgraph:Concept_1 {id: 'WARD:asthma', kb: 'early', name: 'Too early'}),
                  (asthma)-[:SAME_AS]->(early), (early)-[:SAME_AS]->(asthma),
                  (document)-[:MENTIONS {topic: true}]->(early)""",
    )
    try:
        for query in Ready:
            assert "Too early" not in str([row.data() for row in ready(query, "asthma", "cough")]), query
    finally:
        run(graph, "MATCH (early:Concept_1) DETACH DELETE early")


def test_saving_twice_doubles_nothing(kb, ready, saved):
    kb.save(DOCUMENTS * 2)
    assert len(list(saved_documents(kb.graph))) == 3
    mentions = [row["mention"] for row in ready(Ready.SAVED)]
    assert len(mentions) == 7
    assert ("asthma cough", "MENTIONS", "Cough") in steps(mentions)


@pytest.fixture
def browse(kbgraph):
    return lambda *words: kbgraph("browse", *words, "--kb", "ward", env=dict.fromkeys(NO_DESKTOP, ""))


def query_of(done):
    return parse_qs(urlsplit(done.stdout.strip()).query)["arg"][0]


@linux_only
def test_browse_opens_on_a_files_concepts_and_keeps_its_text_out(browse, graph, tmp_path):
    (tmp_path / "q.txt").write_text(QUESTION)
    before = list(saved_documents(graph))
    done = browse(tmp_path / "q.txt")
    rows = run(graph, query_of(done))
    assert {row["concept"]["name"] for row in rows} == {"Asthma", "Cough", "Fever", "Salbutamol"}
    assert ("Asthma", "MEDICATION", "Salbutamol") in steps(path for row in rows for path in row["paths"])
    assert "inherited" not in done.stdout
    assert list(saved_documents(graph)) == before
    assert f"sign in as neo4j with the password in {graph.password_file}" in done.stderr
    assert graph.password_file.read_text() not in done.stdout + done.stderr


@linux_only
@pytest.mark.parametrize(
    ("words", "query", "ids"),
    [
        (["lung", "disease"], Ready.NEIGHBOURHOOD, ["WARD:lung"]),
        (["Is asthma inherited?"], Ready.NEIGHBOURHOOD, ["WARD:asthma"]),
        (["WARD:asthma", "salbutamol", "--query", "coherence"], Ready.COHERENCE, ["WARD:asthma", "WARD:salbutamol"]),
    ],
)
def test_browse_takes_a_term_a_text_or_ids(browse, graph, words, query, ids):
    assert query_of(browse(*words)) == ready_query(graph, query, ids, ["ward"])


@linux_only
def test_browse_writes_an_odd_id_into_its_query_as_it_is(browse, graph):
    assert run(graph, query_of(browse(ODD_ID)))[0]["concept"]["name"] == MARKUP


@linux_only
def test_browse_alone_opens_the_users_browser_on_the_saved_documents(kbgraph, graph, saved, tmp_path):
    browser = [sys.executable, "-c", "import sys; open(sys.argv[1], 'w').write(sys.argv[2])", str(tmp_path / "opened")]
    done = kbgraph("browse", env={"BROWSER": f"{shlex.join(browser)} %s"})
    assert (tmp_path / "opened").read_text() == done.stdout.strip()
    assert query_of(done) == ready_query(graph, Ready.SAVED)
    assert parse_qs(urlsplit(done.stdout).query)["connectURL"] == [graph.uri.replace("//", "//neo4j@")]


@linux_only
@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["missing.txt"], "missing.txt"),
        (["WARD:nothing"], "No concept has the id"),
        (["good morning"], "No concept was found"),
        (["--query", "across"], "needs a file, text, term or concept id"),
        (["--url", "localhost:7474"], "not a web address"),
    ],
)
def test_browse_says_what_is_wrong(browse, words, cause):
    done = browse(*words)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert cause in done.stderr


def test_a_given_address_keeps_its_own_way_to_the_server(graph):
    address = browser_address(graph, "RETURN 1", "http://127.0.0.1:7474/browser/?connectURL=bolt://127.0.0.1:7687")
    request = parse_qs(urlsplit(address).query)
    assert (request["connectURL"], request["arg"]) == (["bolt://127.0.0.1:7687"], ["RETURN 1"])
