"""What the graph alone decides."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbgraph import InputError, connect
from kbgraph.linker.index.names import lucene_query
from kbgraph.loader.records import Concept, Name, Relation


def concept(id_, name, type_="disorder", semantic_type=None):
    return [Concept(id_, type_, (semantic_type,) if semantic_type else ()), Name(id_, name, "preferred")]


def test_triples_give_one_name_two_meanings(kb, load, concepts):
    load(
        "triples",
        [
            *concept("x:illness", "Zorb"),
            *concept("x:allergy", "Zorb"),
            *concept("x:band", "Zorb", None),
            *concept("x:cough", "cough"),
            *concept("x:aspirin", "aspirin", "drug"),
            *concept("x:record", "Quiet Harbour", None),
            Relation("x:illness", "SYMPTOM", "x:cough"),
            Relation("x:aspirin", "CAUSES", "x:allergy"),
            Relation("x:record", "ARTIST", "x:band"),
        ],
    )
    assert concepts("Zorb and a cough", ["triples"])["Zorb"] == "x:illness"
    assert concepts("Zorb and an aspirin", ["triples"])["Zorb"] == "x:allergy"
    assert concepts("Zorb made Quiet Harbour", ["triples"]) == {}

    why = kb.link("Zorb and an aspirin", kbs=["triples"], explain=True).entities[0].concepts[0].explanation
    assert [loser.id for loser in why.losers] == ["x:illness", "x:band"]
    assert [(related.id, related.triples) for related in why.relations] == [("x:aspirin", 1)]


def test_a_name_of_very_many_concepts_gives_its_medical_and_trusted_senses(load, kb):
    bands = [record for number in range(40) for record in concept(f"x:band{number}", "Zorb", None)]
    load("crowded", [*bands, *concept("x:illness", "Zorb")])
    ids = [match.id for match in kb.lookup("Zorb", kbs=["crowded"], limit=50)]
    assert len(ids) == 16 and "x:illness" in ids


def test_semantic_types_give_one_name_two_meanings(load, concepts):
    """In the Semantic Network, body parts adjoin body parts, and drugs treat diseases."""
    load(
        "types",
        [
            *concept("x:illness", "Zorb", "disorder", "T047"),
            *concept("x:organ", "Zorb", "disorder", "T023"),
            *concept("x:aspirin", "aspirin", "drug", "T121"),
            *concept("x:elbow", "elbow", "anatomy", "T029"),
        ],
    )
    assert concepts("Zorb and an aspirin", ["types"])["Zorb"] == "x:illness"
    assert concepts("Zorb and an elbow", ["types"])["Zorb"] == "x:organ"


def test_a_common_word_that_only_redirects_to_a_concept_is_not_linked(load, concepts):
    load(
        "redirects",
        [
            *concept("dbr:Zorb", "Zorb"),
            *concept("dbr:Cough", "Cough"),
            *concept("dbr:Cold_(disease)", "Cold (disease)"),
            Name("dbr:Cold_(disease)", "Cold", "related"),
            Name("dbr:Zorb", "Winter"),
            Relation("dbr:Zorb", "SYMPTOM", "dbr:Cough"),
        ],
    )
    assert concepts("Last winter I had a cold.", ["redirects"]) == {"cold": "dbr:Cold_(disease)"}


def test_knowledge_bases_merge_into_one_entity_with_a_concept_of_each(kb, load):
    load("second", [*concept("x:1", "winter asthma"), *concept("x:2", "gout"), *concept("x:3", "zorbic")])
    entities = kb.link("I have winter asthma, and eczema gout, and zorbic anemia.").entities
    assert [[(c.kb, c.name) for c in entity.concepts] for entity in entities] == [
        [("starter", "Asthma"), ("second", "winter asthma")],
        [("starter", "Eczema")],
        [("starter", "Gout"), ("second", "gout")],
        [("starter", "Anemia"), ("second", "zorbic")],
    ]


def test_a_long_lived_connection_follows_loads_and_unloads(kb, load, concepts):
    assert concepts("Zorb", None) == {}
    load("changing", concept("x:old", "Zorb"))
    assert concepts("Zorb", None) == {"Zorb": "x:old"}
    load("changing", concept("x:new", "Zorb"))
    assert concepts("Zorb", None) == {"Zorb": "x:new"}
    kb.unload("changing")
    assert concepts("Zorb", None) == {}
    with pytest.raises(InputError, match=r"'changing'.*starter"):
        concepts("Zorb", ["changing"])


def test_damaged_name_filters_are_rebuilt_from_the_graph(kb, load, starter_home):
    load("small", concept("x:1", "Zorb"))
    expected = kb.link("Zorb", kbs=["small"])
    (small,) = (known for known in kb.knowledge_bases() if known.name == "small")
    (folder,) = starter_home.glob(f"name-filters/*/{small.load}-*")
    shutil.rmtree(folder)
    folder.mkdir()
    (folder / "complete").write_text("bits")
    (folder / "bits.npy").write_bytes(b"cut off")
    with connect(home=starter_home) as fresh:
        assert fresh.link("Zorb", kbs=["small"]) == expected


@settings(max_examples=60)
@given(
    st.lists(
        st.text('+-&|!(){}[]^"~*?:\\/ab', min_size=1) | st.sampled_from(["AND", "OR", "NOT", "asthm*"]), min_size=1
    )
)
def test_no_word_is_read_as_lucene_syntax(kb, words):
    (starter,) = (known for known in kb.knowledge_bases() if known.name == "starter")
    (keys,) = kb.graph.run("link/search_names", starter.load, searches=[lucene_query(words, every=False)], limit=5)[0][
        0
    ]
    assert all(set(key.split()) & set(words) for key in keys)


def test_lookup_explains_exact_loose_and_refused_candidates(kb):
    exact, *others = kb.lookup("asthma", limit=20)
    assert (exact.id, exact.similarity, exact.usable) == ("MESH:D001249", 1.0, True)
    assert all(not match.usable and match.score < 0.5 < exact.score for match in others)
    assert any("shares a word" in match.reason for match in others)
    assert [match.usable for match in kb.lookup("MS", limit=3)] == [True, False, False]


def test_concepts_that_are_the_same_are_one_candidate_with_the_names_codes_and_relations_of_all(kb, load):
    load("a-first", [*concept("x:1", "Zorb"), *concept("x:2", "Zorb"), *concept("x:cough", "cough")])
    load(
        "a-second",
        [
            Concept("y:2", "disorder", (), ("x:2", "z:22")),
            Concept("y:cough", "disorder", (), ("x:cough",)),
            Name("y:2", "Zorb's grumble", "preferred"),
            Name("y:cough", "cough", "preferred"),
            Relation("y:2", "SYMPTOM", "y:cough"),
        ],
    )
    both = ["a-first", "a-second"]
    assert kb.link("I have Zorb and a cough", kbs=["a-first"]).entities[0].concepts[0].id == "x:1"
    for text in ("I have Zorb and a cough", "I have Zorb's grumble"):
        first, second = kb.link(text, kbs=both).entities[0].concepts
        assert (first.id, first.xrefs, second.id) == ("x:2", ("y:2", "z:22"), "y:2")


def test_what_a_relation_gives_one_sense_its_rival_loses(kb, load):
    records = [*concept("x:1", "Zorb"), *concept("x:2", "Zorb"), *concept("x:aspirin", "aspirin", "drug")]
    load("rivals", [*records, Relation("x:aspirin", "TREATS", "x:2")])
    why = kb.link("I take aspirin for my Zorb", kbs=["rivals"], explain=True).entities[-1].concepts[0].explanation
    (loser,) = why.losers
    assert (why.winner.id, loser.id) == ("x:2", "x:1")
    assert loser.score < loser.prior == why.winner.prior < why.winner.score <= 1 - loser.score
