import csv
import random
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbgraph import connect
from kbgraph.runtime.batches import batches

ASTHMA, DIABETES, CROHN, HEADACHE = "MESH:D001249", "MESH:D003920", "MESH:D003424", "MESH:D006261"


@pytest.mark.parametrize(
    ("written", "concept"),
    [
        ("ASTHMA", ASTHMA),
        ("headaches", HEADACHE),
        ("Crohn’s disease", CROHN),
        ("crohns disease", CROHN),
        ("Crohn's", CROHN),
        ("Sjögren's syndrome", "MESH:D012859"),
        ("Sjo\u0308gren syndrome", "MESH:D012859"),
        ("Guillain–Barré syndrome", "MESH:D020275"),
        ("rheumatoid\r\narthritis", "MESH:D001172"),
        ("diabetes, type 2", "MESH:D003924"),
        ("cancer of the lung", "MESH:D008175"),
        ("copd", "MESH:D029424"),
        ("UTIs", "MESH:D014552"),
        ("AIDS", "MESH:D000163"),
        ("MS", "MESH:D009103"),
        ("Tylenol", "MESH:D000082"),
    ],
)
def test_a_name_links_however_it_is_written(concepts, written, concept):
    assert concepts(f"I have a question about {written}.") == {written: concept}


@pytest.mark.parametrize(
    "text",
    [
        "All of us can add it, and it aids the odd child.",
        "ALL OF US CAN ADD IT, AND IT IS NOT SO.",
        "Take 10 mg or 5 ml at 9 am.",
        "I came back and sat in the cold room.",
        "The doctor says that this disease is a condition with no treatment.",
    ],
)
def test_everyday_and_generic_words_get_no_concept(concepts, text):
    assert concepts(text) == {}


@pytest.mark.parametrize(
    "text",
    [
        "asthma/diabetes",
        "[asthma] (diabetes",
        "asthma AND NOT diabetes OR",
        "😷👩‍⚕️ asthma 🤒diabetes",
        "Hello\r\n\r\nasthma\r\ndiabetes\r\n",
        "asthma~2^ diabetes* && \\ \"' }) DETACH DELETE n //",
        "\ud83d asthma \x00 diabetes",
    ],
)
def test_punctuation_and_query_syntax_are_only_text(concepts, text):
    assert concepts(text) == {"asthma": ASTHMA, "diabetes": DIABETES}


@pytest.mark.parametrize("text", ["", " \r\n", "?", "Thank you for your help.", "Where is the nearest station?"])
def test_a_text_about_nothing_medical_has_no_entity(kb, text):
    assert kb.link(text).entities == ()


def test_an_adjective_is_a_name_only_where_it_stands_for_a_noun(concepts):
    assert list(concepts("I caught a bad cold.").values()) == ["MESH:D003139"]
    assert concepts("It is a cold room.") == {}


def test_a_loose_name_never_displaces_a_concept_by_its_own_name(concepts):
    assert concepts("Does tuberous sclerosis affect the skin?")["skin"] == "MESH:D012867"


@pytest.mark.parametrize("text", ["今日はいい天気ですね", "Где находится вокзал?"])
def test_a_text_in_another_script_has_no_topic(kb, text):
    assert kb.link(text).topics == ()


def test_a_long_text_without_a_full_stop_links_to_its_end(kb):
    text = "my asthma got worse and then " * 3500 + "a headache"
    found = [concept for entity in kb.link(text).entities for concept in entity.concepts]
    assert [text[concept.start : concept.end] for concept in found] == ["asthma"] * 3500 + ["headache"]


def test_a_described_problem_reaches_its_concept(concepts):
    assert concepts("There is a pain in my left knee.")["pain in my left knee"] == concepts("knee pain")["knee pain"]
    assert concepts("My back hurts.")["back hurts"] == concepts("back pain")["back pain"]
    assert concepts("My nose is runny.")["nose is runny"] == concepts("runny nose")["runny nose"]


def test_names_that_share_an_ending_are_both_found(concepts):
    assert concepts("Are breast and ovarian cancer inherited?") == {
        "breast and ovarian cancer": "MESH:D001943",
        "ovarian cancer": "MESH:D010051",
    }
    assert set(concepts("Are asthma and heart attack related?")) == {"asthma", "heart attack"}


@pytest.mark.parametrize("typed", ["asthma", "astma", "ashtma", "azthma"])
def test_a_misspelling_links_at_the_place_where_it_was_typed(kb, typed):
    (entity,) = kb.link(f"Is {typed} inherited?").entities
    assert (entity.text, entity.concepts[0].id) == (typed, ASTHMA)
    assert entity.corrected == (None if typed == "asthma" else "asthma")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("backpain", "back pain"),
        ("hydro codone", "hydrocodone"),
        ("multiple sclorisis", "multiple sclerosis"),
        ("ibuprophen", "ibuprofen"),
        ("newmonia", "pneumonia"),
    ],
)
def test_phonetic_joined_and_split_words_link_as_their_corrections(concepts, typed, meant):
    assert concepts(f"Tell me about {typed}.") == {typed: concepts(f"Tell me about {meant}.")[meant]}


@pytest.mark.parametrize("word", ["hydroxyzine", "hydralazine", "Celexa", "Celebrex", "prostrate", "hypoexcitability"])
def test_correct_and_look_alike_words_are_left_alone(kb, word):
    assert [entity.corrected for entity in kb.link(f"Tell me about {word}.").entities if entity.corrected] == []


@pytest.mark.parametrize("definition", ["mitral stenosis (MS)", "MS (mitral stenosis)"])
def test_an_abbreviation_means_what_the_text_defines(concepts, definition):
    assert concepts(f"I have {definition}. Is MS inherited?")["MS"] == "MESH:D008946"


def test_two_definitions_side_by_side_stay_apart_and_a_citation_is_none(concepts):
    found = concepts("Both atrial fibrillation (AFN) and heart failure (HFL) occur in asthma (Smith 2004) (WHO).")
    assert (found["AFN"], found["HFL"]) == (found["atrial fibrillation"], found["heart failure"])
    assert set(found) == {"atrial fibrillation", "AFN", "heart failure", "HFL", "asthma"}


def test_an_abbreviation_defined_as_something_else_is_not_linked(concepts):
    assert concepts("We met at the middle school (MS), and MS was closed.") == {}


PIECES = (
    "asthma|MS|breast and ovarian cancer|pain in my knee|astma|no|my son has|Is|inherited|cystic fibrosis (CF)|"
    "hydro codone|this condition|ASD|B12|type 2|syndrome|severe|aspirin|but|(|)|,|.|?|-|/|\n|😷|AND"
).split("|")
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=14).map(" ".join)


@settings(max_examples=60)
@given(st.lists(texts, min_size=1, max_size=6), st.randoms())
def test_results_have_true_offsets_and_are_the_same_alone_or_in_any_batch(kb, batch, chance):
    alone = {text: kb.link(text, explain=True) for text in batch}
    chance.shuffle(batch)
    assert list(kb.link_many(batch, explain=True)) == [alone[text] for text in batch]
    for text, document in alone.items():
        for entity in (*document.entities, *document.terms):
            assert text[entity.start : entity.end] == entity.text == entity.text.strip() != ""
        for entity in document.entities:
            assert all(entity.start <= concept.start < concept.end <= entity.end for concept in entity.concepts)


SENTENCES = [
    "My HIV was negative",
    "For how long does asthma last?",
    "I had the flu (and my son has chronic bronchitis (COPD) which is bad).",
    "She has no fever, cough or sore throat, but lupus was ruled out w/o a biopsy.",
    "My mother can't sleep and takes hydro codone for breast and ovarian cancer.",
    "Is a bad cold, or pain in my left knee, a side effect of 10 mg of St. John's wort?",
]


def test_a_sentence_cut_at_any_word_gives_two_texts_that_ignore_each_other(kb):
    whole = " ".join(SENTENCES)
    cuts = [match.start() for match in re.finditer(r"\w+|\S", whole)]
    texts = [piece for cut in cuts for piece in (whole[max(cut - 60, 0) : cut], whole[cut : cut + 60])]
    assert list(kb.link_many(texts, explain=True)) == [kb.link(text, explain=True) for text in texts]


def reading(document):
    return [(e.topic, e.topic_score, e.negated, [(c.id, c.score) for c in e.concepts]) for e in document.entities]


@pytest.mark.parametrize("stray", ["\t", "\n", "\r\n", "\x00", "&nbsp;", " <b>", "</i> ", " **", "  "])
def test_markup_and_stray_characters_change_no_result(kb, stray):
    with (Path(__file__).parents[2] / "examples" / "forum.csv").open(encoding="utf-8") as file:
        posts = [row["body"] for row in csv.DictReader(file)]
    for post in posts:
        marked = [post[:at] + stray + post[at + 1 :] for at, letter in enumerate(post) if letter == " "]
        expected = reading(kb.link(post))
        assert [document.text for document in kb.link_many(marked) if reading(document) != expected] == []


def test_long_texts_in_several_batches_give_the_same_results_as_alone(kb, starter_home):
    chance = random.Random(0)
    batch = list(enumerate(" ".join(chance.choices(PIECES, k=200)) for _ in range(110)))
    assert len(list(batches(batch))) > 1
    with connect(home=starter_home) as fresh:
        assert list(fresh.link_many(batch)) == [kb.link(text, id=number) for number, text in batch]
        assert list(fresh.tag_many(batch)) == [kb.tag(text, id=number) for number, text in batch]
