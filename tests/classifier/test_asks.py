import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbgraph.classifier.asks.examples import Question
from kbgraph.classifier.asks.model import shipped_asks_model
from kbgraph.classifier.asks.training import outcomes, train_asks
from kbgraph.common.vocabulary import QUESTION_TYPES
from kbgraph.linker.text.analysis import shipped_tagger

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
    return shipped_asks_model().classify(shipped_tagger().analyze(texts))


def test_the_first_type_is_what_is_asked():
    assert dict(zip(CASES, (types[0] for types in asks(*CASES)), strict=True)) == CASES


def test_two_questions_give_two_types():
    assert set(asks("What causes rosacea? How is it treated?")[0]) == {"cause", "treatment"}


@pytest.mark.parametrize("text", ["", " ", "The treatment caused side effects for a week.", "Thanks, everyone."])
def test_a_text_that_asks_nothing_has_no_type(text):
    assert asks(text) == [()]


@given(st.lists(st.sampled_from([*CASES, "", "I have gout", "what"]) | st.text(max_size=20), max_size=6))
def test_a_texts_types_are_the_same_in_any_batch(texts):
    assert asks(*texts) == [asks(text)[0] for text in texts]


def test_training_learns_the_words_of_each_type():
    def questions(*subjects):
        typed = [
            (f"Is {one} about {type_.replace('_', '')}?", (type_,)) for type_ in QUESTION_TYPES for one in subjects
        ]
        return [Question("made up", *pair, False) for pair in typed + [(f"We had {one}.", ()) for one in subjects]]

    model = train_asks(questions("gout", "asthma", "acne", "flu"), shipped_tagger())
    assert all(outcomes(model, questions("mumps"), shipped_tagger())["made up"])
