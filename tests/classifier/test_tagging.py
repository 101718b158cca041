import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import KB

import kbgraph

PIECES = ["asthma", "Insulin", "sore", "throat", "nephrocalcitis", " ", " ", ". ", "-", "\r\n", "😀", "(", "#", "é"]


def test_medical_terms_are_marked_and_everyday_words_are_not(connection):
    tagged = connection.tag("My sister takes insulin, and her asthma was worse on Tuesday.", id=7, kbs=[KB])
    assert (tagged.id, [term.text for term in tagged.terms]) == (7, ["insulin", "asthma"])


@pytest.mark.parametrize(
    "text", ["Is lupus inherited?", "Is lupus contagious to kids?", "Is my lupus fatal?", "Why is lupus hereditary"]
)
def test_a_term_does_not_run_on_into_what_is_asked_of_it(connection, text):
    assert [term.text for term in connection.tag(text, kbs=[KB]).terms] == ["lupus"]


def test_a_term_that_no_knowledge_base_knows_is_an_entity_with_no_concept(connection):
    text = "My doctor treats many a rare disease. I was diagnosed with nephrocalcitis last year. What causes asthma?"
    entities = connection.link(text, kbs=[KB]).entities
    assert [(entity.text, entity.type, len(entity.concepts)) for entity in entities] == [
        ("nephrocalcitis", "disorder", 0),
        ("asthma", "disorder", 1),
    ]


@settings(max_examples=25)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=4))
def test_tag_and_link_give_the_same_terms_with_true_offsets_alone_or_in_a_batch(connection, texts):
    for text, linked in zip(texts, connection.link_many(texts, kbs=[KB]), strict=True):
        assert connection.tag(text, kbs=[KB]).terms == linked.terms
        assert all(text[term.start : term.end] == term.text == term.text.strip() != "" for term in linked.terms)
        assert all(one.end <= later.start for one, later in zip(linked.terms, linked.terms[1:], strict=False))


def test_without_the_extra_stanza_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "stanza", None)
    with pytest.raises(kbgraph.InputError, match=r"kbgraph\[stanza\]"):
        kbgraph.connect(analyzer="stanza")
