import pytest

from kbgraph import InputError


@pytest.mark.parametrize(
    ("question", "topics"),
    [
        ("Is asthma inherited?", {"asthma"}),
        ("what is the usual dose of lisinopril", {"lisinopril"}),
        ("My son has Quarlow-Benz syndrome. How is it treated?", {"Quarlow-Benz syndrome"}),
        ("SUBJECT: gout\nMESSAGE: i had a cough in may. what can i eat with gout? thanks, [NAME]", {"gout"}),
        ("WHAT CAUSES KIDNEY STONES", {"KIDNEY STONES"}),
        ("How is this condition treated?", {"this condition"}),
    ],
)
def test_the_topic_is_what_the_question_is_about(kb, question, topics):
    assert {entity.text for entity in kb.link(question).topics} == topics


def test_a_topic_that_no_knowledge_base_knows_has_a_type_and_no_concept(kb):
    (entity,) = kb.link("My son has Quarlow-Benz syndrome. How is it treated?").entities
    assert (entity.type, entity.concepts) == ("disorder", ())


@pytest.mark.parametrize(
    ("written", "matched"),
    [("severe asthma", "asthma"), ("eczema condition", "eczema"), ("cystic fibrosis (CF)", "cystic fibrosis")],
)
def test_span_rules_widen_an_entity_past_its_concept(kb, written, matched):
    evidence = kb.evidence([f"She has {written} too."])
    entities, covered = evidence.entities, evidence.tokens.covered
    assert covered(entities.wide_first[0], entities.wide_stop[0]) == written
    assert covered(entities.first[0], entities.stop[0]) == matched


@pytest.mark.parametrize(
    ("text", "denied"),
    [
        ("I have no fever, cough or nausea, but I do have a headache.", {"fever", "cough", "nausea"}),
        ("I don't have asthma. Eczema is my problem.", {"asthma"}),
        ("The tests were negative for lupus, and gout was ruled out.", {"lupus", "gout"}),
        ("There is no cure for asthma, and I can't control my eczema.", set()),
        ("Can gout heal without surgery? My biopsy was negative.", set()),
        ("Can gout heal without surgery? Isn't lupus rare? My biopsy was negative.", set()),
        ("No, asthma is what I have.", set()),
        ("My lupus is gone.", {"lupus"}),
        ("Gout was ruled out.", {"Gout"}),
        ("I am negative for lupus.", {"lupus"}),
        ("She is free of cancer.", {"cancer"}),
        ("A cough w/o fever.", {"fever"}),
    ],
)
def test_a_denial_covers_a_list_and_ends_at_but(kb, text, denied):
    assert {entity.text for entity in kb.link(text).entities if entity.negated} == denied


def test_an_entity_belongs_to_whoever_has_it(kb):
    entities = kb.link("My sister has asthma and eczema, but I have gout. She takes aspirin.").entities
    assert {entity.text: entity.experiencer for entity in entities} == {
        "asthma": "other",
        "eczema": "other",
        "gout": "self",
        "aspirin": "other",
    }


def test_filters_keep_the_asked_types_and_scores(kb):
    text = "Does aspirin help with gout? I also get headachs."
    assert [entity.text for entity in kb.link(text, types=["drug"]).entities] == ["aspirin"]
    scores = sorted(concept.score for entity in kb.link(text).entities for concept in entity.concepts)
    kept = [
        concept.score for entity in kb.link(text, min_score=scores[0] + 0.0005).entities for concept in entity.concepts
    ]
    assert sorted(kept) == scores[1:] and len(kept) == 2
    with pytest.raises(InputError, match="disorder"):
        kb.link(text, types=["disease"])


def test_link_many_is_lazy(kb):
    def endless():
        while True:
            yield "Is asthma inherited?"

    assert next(kb.link_many(endless())).topics[0].text == "asthma"


def test_a_text_past_the_limit_is_refused(kb):
    with pytest.raises(InputError, match="limit"):
        kb.link("a" * 2_000_001)
