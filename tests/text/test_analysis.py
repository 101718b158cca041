from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbgraph.common.normalise import WORD
from kbgraph.linker.text.analysis import Tag, shipped_tagger
from kbgraph.linker.text.tokens import tokenize
from kbgraph.linker.text.words import Is


def sentences(text):
    tokens = tokenize([text])
    return [tokens.covered(low, high) for low, high in pairwise(tokens.sentence_bounds)]


@given(st.lists(st.text() | st.text("ab 1.'’\r\n-😷é\u0301"), max_size=4))
def test_tokens_cover_every_character_but_white_space(texts):
    tokens = tokenize(texts)
    for text, (low, high) in zip(texts, pairwise(tokens.text_bounds), strict=True):
        assert "".join(tokens.covered(row, row + 1) for row in range(low, high)) == "".join(text.split())


@given(st.text("abST 12.,'’-é\u0301"))
def test_a_text_has_the_words_that_a_name_would(text):
    tokens = tokenize([text])
    words = [tokens.covered(row, row + 1) for row in range(len(tokens)) if tokens.flags[row] & Is.WORD]
    assert words == WORD.findall(text)


@pytest.mark.parametrize(
    "expected",
    [
        ["I saw Dr. Lee about E. coli.", " Is 2.5 mg safe?!", " Thanks"],
        ["It is cancer.", "By the way, hello."],
        ["SUBJECT: asthma", "\r\nMESSAGE: is it inherited"],
        ["This line is long enough to have been wrapped by an email program, and\nso it goes on."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(expected):
    assert sentences("".join(expected)) == [sentence.strip() for sentence in expected]


def test_tags_do_not_depend_on_case():
    text = "My son has a severe rash."
    analysis = shipped_tagger().analyze([text, text.upper()])
    assert [Tag(tag).name for tag in analysis.tags] == "PRON NOUN VERB DET ADJ NOUN PUNCT".split() * 2


def test_inflected_words_get_their_lemma():
    lemmas = shipped_tagger().analyze(["she took pills", "they take pill"]).lemmas
    assert list(lemmas[1:3]) == list(lemmas[4:6])
