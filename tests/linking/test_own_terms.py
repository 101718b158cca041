"""A user's word is final."""

import pytest

TERMS = """id,name,synonyms,action,near
own:1,Crisis words,off myself; AS,,
own:2,Gout flare,gout,,
MESH:D004827,,wobbles,,keppra; brain scan
,,eczema,block,
MESH:D009103,,MS,block,
,,aspirin,block,garden
"""


@pytest.fixture(scope="module")
def ids(kb, tmp_path_factory):
    path = tmp_path_factory.mktemp("terms") / "mine.csv"
    path.write_text(TERMS, encoding="utf-8")
    kb.load(path, name="mine")
    yield lambda text: [[concept.id for concept in one.concepts] for one in kb.link(text).entities if one.concepts]
    kb.unload("mine")


def test_an_own_term_matches_whatever_its_words_are(ids):
    assert ids("Some days I could off myself")[0][0] == "own:1"


def test_an_own_term_comes_first(ids, kb):
    assert ids("I have gout.") == [["own:2", "MESH:D006073"]]
    assert kb.link("I have gout.").entities[0].concepts[0].score == 1


def test_an_own_acronym_is_not_the_everyday_word(ids):
    assert ids("It is as big as that.") == []
    assert ids("Write AS on the form.")[0][0] == "own:1"


@pytest.mark.parametrize(
    ("text", "applies"),
    [
        ("The wobbles stopped with Keppra.", True),
        ("Do wobbles show on brain scans?", True),
        ("The table has wobbles. I take Keppra.", False),
    ],
)
def test_a_term_may_need_a_word_in_its_sentence(ids, text, applies):
    assert any("MESH:D004827" in own for own in ids(text)) == applies


def test_a_block_stops_any_link_or_just_one(ids):
    assert ids("I have eczema and asthma.") == [["MESH:D001249"]]
    assert ids("Is MS inherited? Is multiple sclerosis?").count(["MESH:D009103"]) == 1


def test_a_block_may_need_a_word_in_its_sentence(ids):
    assert ids("Is aspirin good for the garden?") == []
    assert ids("Is aspirin good for me?") == [["MESH:D001241"]]
