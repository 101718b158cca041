import csv
import json
from collections import Counter

import pytest
from made_up import KB

from kbgraph.terms.ranking import Tally


@pytest.fixture
def forum(write):
    texts = ["I have Asthma.", "My asthma is back.", "I have a wheezy chest.", "I take insulin for it."]
    return write("forum.jsonl", [{"text": text} for text in texts + ["I was diagnosed with glaucomatitis."] * 2])


@pytest.fixture
def terms(connection, run):
    def terms(*arguments):
        status, out, error = run("terms", *arguments, "--kb", KB, "--format", "jsonl")
        assert status == 0, error
        return [json.loads(line) for line in out.splitlines()]

    return terms


def test_terms_are_ranked_as_written_or_by_concept(terms, forum):
    assert [(row["term"], row["count"]) for row in terms(forum, "--top", 2)] == [("asthma", 2), ("glaucomatitis", 2)]
    rows = terms(forum, "--by", "concept", "--top", 2)
    assert [(row["concept"], row["count"]) for row in rows] == [("MESH:D000001", 3), (None, 2)]


def test_two_corpora_are_compared_in_a_table_and_a_chart(terms, forum, write, tmp_path):
    rows = terms(forum, "--versus", write("b.txt", "I have gout."), "--top", 1, "--html", tmp_path / "chart.html")
    assert [(row["term"], row["count_a"], row["count_b"]) for row in rows] == [("gout", 0, 1), ("asthma", 2, 0)]
    assert ">gout<" in (tmp_path / "chart.html").read_text().partition("<svg")[2]


def test_two_taggers_are_compared_on_one_corpus(terms, forum):
    counts = {row["term"]: (row["count_a"], row["count_b"]) for row in terms(forum, "--versus-tagger", "kb")}
    assert (counts["asthma"], counts["glaucomatitis"]) == ((2, 2), (2, 0))


def test_proposals_load_as_new_concepts_or_as_synonyms_once_edited(connection, terms, run, forum, tmp_path):
    path = tmp_path / "vocabulary.csv"
    terms(forum, "--propose", path)
    assert "no edits are lost" in run("terms", forum, "--propose", path)[2]
    header, row = csv.reader(path.read_text("utf-8-sig").splitlines())
    assert row == ["", "glaucomatitis", "disorder", "2", "MESH:D000006", "glaucoma"]
    for id_, linked in (("", "term:glaucomatitis"), (row[4], row[4])):
        path.write_text(f"{','.join(header)}\n{','.join([id_, *row[1:]])}\n")
        connection.load(path)
        assert connection.link("Is glaucomatitis rare?", kbs=["vocabulary"]).entities[0].concepts[0].id == linked
    connection.unload("vocabulary")


def test_a_tally_stays_small_and_says_how_far_off_it_may_be():
    tally, truth = Tally(capacity=50), Counter()
    for number in range(300):
        batch = {"common": 3, f"fairly common {number % 5}": 1, f"rare {number}": 1, f"rarer {number}": 1}
        tally.add(batch)
        truth.update(batch)
        assert len(tally.counts) <= 50
    assert tally.top(6) == [term for term, _ in truth.most_common(6)]
    assert tally.total == truth.total() and tally.slack > 0
    assert all(0 <= truth[term] - tally.counts[term] <= tally.slack for term in truth)
