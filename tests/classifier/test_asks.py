import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbgraph.classifier.asks import shipped_asks_model
from kbgraph.linker.text.context import shipped_context_model
from kbgraph.linker.text.tokens import tokenize

CASES = {
    "What is sarcoidosis?": "information",
    "what causes tinnitus": "cause",
    "What are the symptoms of shingles in adults?": "symptom",
    "How is coeliac disease diagnosed?": "diagnosis",
    "My father was diagnosed with gout. Please tell me how to treat it. Thanks": "treatment",
    "What is the life expectancy with cystic fibrosis?": "prognosis",
    "Is asthma inherited?": "susceptibility",
    "What are the complications of measles?": "complication",
    "How do I find a specialist in lymphedema near Leeds?": "find_care",
    "What are the side effects of tramadol?": "side_effect",
    "Can I take ibuprofen with warfarin?": "interaction",
    "What is the maximum dose of loratadine?": "dosage",
    "How should insulin be stored?": "usage",
}


def asks(*texts):
    tokens = tokenize(texts)
    return shipped_asks_model().classify(tokens, shipped_context_model().read(tokens, {}))


def test_the_first_type_is_what_is_asked():
    assert dict(zip(CASES, (types[0] for types in asks(*CASES)), strict=True)) == CASES


@pytest.mark.parametrize(
    "text", ["What causes rosacea? How is it treated?", "What causes rosacea and how is it treated?"]
)
def test_two_questions_give_two_types(text):
    assert set(asks(text)[0]) == {"cause", "treatment"}


def test_naming_what_a_drug_is_for_does_not_make_the_question_one_of_treatment():
    assert asks("How much naproxen can I take for back pain?")[0][0] == "dosage"


def test_what_a_drug_causes_is_a_side_effect():
    assert [types[0] for types in asks("can lisinopril cause a cough", "can stress cause a cough")] == [
        "side_effect",
        "cause",
    ]


@pytest.mark.parametrize(
    "text", ["", " ", "The treatment caused side effects for a week.", "Thanks, everyone.", "?", "12?", "Почему болит?"]
)
def test_a_text_that_asks_nothing_has_no_type(text):
    assert asks(text) == [()]


@given(st.lists(st.sampled_from([*CASES, "", "I have gout", "what"]) | st.text(max_size=20), max_size=6))
def test_a_texts_types_are_the_same_in_any_batch(texts):
    assert asks(*texts) == [asks(text)[0] for text in texts]
