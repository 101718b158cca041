import html
import re
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbgraph.common.normalise import WORD
from kbgraph.linker.text.analysis import Tag, shipped_tagger
from kbgraph.linker.text.markup import strip_markup
from kbgraph.linker.text.tokens import tokenize
from kbgraph.linker.text.words import Is


def sentences(text):
    tokens = tokenize([text])
    return [tokens.covered(low, high) for low, high in pairwise(tokens.sentence_bounds)]


@given(st.lists(st.text() | st.text("ab 1.'’\r\n-😷é\u0301"), max_size=4))
def test_tokens_cover_every_character_but_white_space(texts):
    texts = [text for text in texts if strip_markup(text) is None]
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
        ["Should I ask for an\nMRI of my\nknee?"],
        ["fever", "\nno rash", "\ndry cough"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(expected):
    assert sentences("".join(expected)) == [sentence.strip() for sentence in expected]


def plain(text):
    tokens = tokenize([text])
    return tokens.plain_strings(np.array([0]), np.array([len(tokens)]))[0]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("I don&#39;t, don&amp;#x27;t&nbsp;know", "I don't, don't know"),
        ('<p>no <a href="/x?a=1">fe</a>ver<br/>or &lt;b&gt;rash&lt;/b&gt;</p>', "no fever or rash"),
        ("> **no** _fever_, `or` [rash](https://example.org/gout) [B]now[/B]", "no fever, or rash now"),
        ("no\x00fever\t or\u200b rash", "no fever or rash"),
        ("<5 mg and >3, 2*3, B_12, don`t, R&D; [NAME]", "<5 mg and >3, 2*3, B_12, don`t, R&D; [NAME]"),
    ],
)
def test_markup_is_read_as_a_browser_shows_it(written, read):
    assert plain(written) == read


@given(st.lists(st.sampled_from(["<b>", "</b>", "&nbsp;", "&#39;", "**", "<br>", "&", "<", "ab", "é", " ", "\x00"])))
def test_offsets_point_into_the_text_as_given(pieces):
    text = "".join(pieces)
    tokens = tokenize(["before", text])
    assert all(tokens.start[2:] >= tokens.end[1:-1])
    for row in range(1, len(tokens)):
        given = html.unescape(re.sub(r"</?b>|\*", "", tokens.covered(row, row + 1)))
        assert given == tokens.words.typed[tokens.word[row]].replace("*", "")


def test_tags_do_not_depend_on_case():
    text = "My son has a severe rash."
    analysis = shipped_tagger().analyze([text, text.upper()])
    assert [Tag(tag).name for tag in analysis.tags] == "PRON NOUN VERB DET ADJ NOUN PUNCT".split() * 2


def test_inflected_words_get_their_lemma():
    lemmas = shipped_tagger().analyze(["she took pills", "they take pill"]).lemmas
    assert list(lemmas[1:3]) == list(lemmas[4:6])
