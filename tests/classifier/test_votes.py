import csv
import json
import os
import re
from html import unescape

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbgraph.classifier.corpora import read_corpus
from kbgraph.classifier.crowd.answers import Answer, answer_names, marked_words
from kbgraph.classifier.crowd.votes import count_votes, dawid_skene, fleiss_kappa

SENTENCE = "My sore throat, and the vitamin A pill"
MARKS = {"w1": "sore throat|vitamin A|the", "w2": "Throat; vitamin", "w3": "sore, A", "w4": "pill", "w5": ""}


def table(marks, header="sentence,worker,words"):
    return header + "\n" + "".join(f'"{SENTENCE}",{worker},"{words}"\n' for worker, words in marks.items())


@pytest.fixture
def labels(run, tmp_path):
    def labels(*arguments):
        assert run("votes", *arguments, "--output", tmp_path / "labels.jsonl", "--overwrite")[0] == 0
        return [json.loads(line) for line in (tmp_path / "labels.jsonl").read_text().splitlines()]

    return labels


def terms(sentence):
    return [term["text"] for term in sentence["terms"]]


def test_kappa_matches_the_worked_example_of_ten_subjects_and_fourteen_raters():
    # The table of Wikipedia's article "Fleiss' kappa", which works out to 0.210.
    rows = "0 0 0 0 14,0 2 6 4 2,0 0 3 5 6,0 3 9 2 0,2 2 8 1 1,7 7 0 0 0,3 2 6 3 0,2 5 3 2 2,6 5 2 1 0,0 2 2 3 7"
    assert round(fleiss_kappa(np.array([row.split() for row in rows.split(",")], int)), 3) == 0.210


def test_kappa_is_undefined_with_one_rater_or_one_class():
    assert fleiss_kappa(np.array([[1, 0], [0, 1]])) is None
    assert fleiss_kappa(np.array([[3, 0], [3, 0]])) is None


def test_words_get_votes_and_two_of_five_make_a_term(write, labels, tmp_path):
    (sentence,) = labels(write("a.csv", table(MARKS)))
    votes = {word["text"]: word["votes"] for word in sentence["words"] if word["votes"]}
    assert votes == {"sore": 2, "throat": 2, "the": 1, "vitamin": 2, "A": 2, "pill": 1}
    assert terms(sentence) == ["sore throat", "vitamin A"]
    assert read_corpus(tmp_path / "labels.jsonl").examples[0].spans == ((3, 14), (24, 33))
    assert terms(labels(tmp_path / "a.csv", "--threshold", 1)[0]) == ["sore throat", "the vitamin A pill"]


@pytest.mark.parametrize("rule", [(), ("--dawid-skene",)])
def test_marked_stop_words_stay_in_the_labels_and_out_of_the_statistics(write, run, labels, rule):
    marks = "Down syndrome|type I diabetes", "down|syndrome|type|I|diabetes"
    rows = [f"I fear Down syndrome and type I diabetes today,w{at},{words}" for at, words in enumerate(marks * 2)]
    answers = write("a.csv", "\n".join(["sentence,worker,words", *rows]))
    assert terms(labels(answers, *rule)[0]) == ["Down syndrome", "type I diabetes"]
    assert json.loads(run("votes", answers, "--format", "json")[1])["tables"]["agreement"][0]["Words"] == 5


def test_a_later_answer_replaces_the_earlier_and_blank_tables_are_passed_over(write, labels, tmp_path):
    assert terms(labels(write("a.csv", table({"w": "sore|pill"}) + f'"{SENTENCE}",w,throat\n'))[0]) == ["throat"]
    assert terms(labels(write("a.csv", table({"w": "sore"}) + f'"{SENTENCE}",w,throat\n'))[0]) == ["sore throat"]
    write("answers/batch-0001.csv", table({"": ""}))
    write("answers/notes.txt", "Ask about the pill")
    for second, (name, words) in enumerate({"z.csv": "sore", "w (1).csv": "pill", "w.csv": "vitamin"}.items()):
        os.utime(write(f"answers/{name}", table({"w": words})), (second, second))
    assert terms(labels(tmp_path / "answers")[0]) == ["pill"]
    write("answers/export.txt", f"sentence\tworker\twords\n{SENTENCE}\tW\tthroat".encode("utf-16"))
    assert terms(labels(tmp_path / "answers")[0]) == ["throat"]


@pytest.mark.parametrize("option", ["--output", "--json", "--html"])
def test_votes_replaces_no_file_without_overwrite(write, run, option):
    earlier = write("mine.jsonl", "mine")
    arguments = "votes", write("a.csv", table(MARKS)), option, earlier
    assert "--overwrite" in run(*arguments)[2] and earlier.read_text() == "mine"
    assert run(*arguments, "--overwrite")[0] == 0 and earlier.read_text() != "mine"


def test_a_platforms_export_is_read_without_its_rejected_work(write, labels):
    rows = [("HITId", "WorkerId", "AssignmentStatus", "Input.sentence", "Answer.words")]
    rows += [("h", "A1", "Approved", SENTENCE, '[""pill""]'), ("h", "A2", "Rejected", SENTENCE, "sore")]
    rows += [("h", "A3", "Submitted", SENTENCE, "{}"), ("h", "A1", "Approved", SENTENCE, "pill")]
    (sentence,) = labels(write("a.csv", "".join(";".join(f'"{cell}"' for cell in row) + "\r\n" for row in rows)))
    assert [(word["text"], word["votes"], word["of"]) for word in sentence["words"] if word["votes"]] == [
        ("pill", 1, 2)
    ]


def test_the_sweep_scores_each_threshold_against_the_experts_majority(write, run, tmp_path):
    experts = write("e.csv", table({"n1": "sore throat", "n2": "sore throat|pill", "n3": "vitamin"}))
    out = run("votes", write("a.csv", table(MARKS)), "--experts", experts, "--format", "json")[1]
    sweep = {row["Rule"]: (row["Precision"], row["Recall"]) for row in json.loads(out)["tables"]["sweep"]}
    assert [sweep[f"{least} or more votes"] for least in (1, 2, 3)] == [(40, 100), (50, 100), (0, 0)]


def test_the_pico_layout_finds_its_sentences_and_experts(write, run, labels):
    write("sentences.json", json.dumps({"s": "Low-dose aspirin ( ASA ) helped ."}))
    marks = json.dumps({"s": {"wids": [1, 2], "annotations": [[1, 1, 0, 1, 0, 0, 0]] * 2}})
    write("drugs_expert.json", marks)
    crowd = write("drugs_crowd.json", marks)
    assert terms(labels(crowd)[0]) == ["Low-dose aspirin", "ASA"]
    assert json.loads(run("votes", crowd, "--format", "json")[1])["tables"]["dawid_skene"][0]["Its F1"] == 100
    write("drugs_crowd.json", marks.replace("1, 1, 0", "1, 0"))
    assert "sentence 's': worker 1 must give a 0 or 1 for each of its 7 tokens" in run("votes", crowd)[2]


def test_dawid_skene_learns_to_ignore_workers_who_guess():
    rng = np.random.default_rng(0)
    truth = rng.random((150, 4)) < 0.3
    answers = [
        Answer(f"w{number} x y z", str(worker), frozenset(np.flatnonzero(row ^ (rng.random(4) < error)).tolist()))
        for number, row in enumerate(truth)
        for worker, error in enumerate((0.03, 0.03, 0.03, 0.5, 0.5, 0.5, 0.5))
    ]
    votes = count_votes(answers)
    assert (votes.by_majority() == truth.ravel()).mean() < 0.95 < ((dawid_skene(votes) > 0.5) == truth.ravel()).mean()


@given(st.lists(st.sampled_from(["pain", "Pain", "it's", "B12", "é", "-", ", ", " ", "#2", "|", "none"])), st.data())
def test_whatever_the_task_page_lets_one_mark_is_read_back(pieces, data):
    sentence = "".join(pieces)
    names = answer_names(sentence)
    chosen = data.draw(st.sets(st.sampled_from(range(len(names))))) if names else set()
    assert marked_words("here", sentence, "|".join(names[at] for at in chosen)) == chosen


def test_batches_hold_each_sentence_once_and_keep_it_text(write, run, labels, tmp_path):
    texts = [{"text": "I have <script>gout</script>. Thank you."}, {"text": "=1+1 hurts $name. Thank you!"}]
    arguments = "votes", write("posts.jsonl", texts), "--batches", tmp_path / "tasks", "--batch-size", 2
    assert run(*arguments)[0] == 0
    pages = [path.read_text() for path in sorted((tmp_path / "tasks").glob("*.html"))]
    items = [re.findall("<li>(.*)</li>", page.partition("<ol>")[2]) for page in pages]
    shown = [[unescape(re.sub("</?button.*?>", "", item)) for item in page] for page in items]
    assert shown == [["I have <script>gout</script>.", "Thank you."], ["=1+1 hurts $name."]]
    assert "<script>" not in items[0][0]
    header, row = csv.reader((tmp_path / "tasks" / "batch-0002.csv").read_text("utf-8-sig").splitlines())
    assert row[0] == "'=1+1 hurts $name."
    (sentence,) = labels(write("a.csv", f"{','.join(header)}\n{row[0]},me,hurts\n"))
    assert (sentence["text"], terms(sentence)) == ("=1+1 hurts $name.", ["hurts"])
    assert "not an empty folder" in run(*arguments)[2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (table({"w1": "sore", "w2": "fever"}), "a.csv, line 3: entry 1 of the marked words is not in its sentence"),
        (table({"w1": "sore#2"}), "line 2: entry 1 of the marked words is not in its sentence"),
        (table({"": "sore"}), "a.csv, line 2: the worker is missing"),
        (table({"w1": "", "w2": "none"}), "a.csv has one class only"),
        (table({"w1": "the"}), "a.csv has one class only"),
        (table(MARKS, "sentence,who,words"), "a.csv has no worker column"),
        ("sentence,worker,words\nsore throat,w1,sore,throat\n", "line 2: there are more cells"),
        ("", "a.csv holds no answer"),
    ],
)
def test_a_malformed_vote_file_is_refused_with_its_line_and_cause(write, run, content, message):
    status, _, error = run("votes", write("a.csv", content))
    assert status == 1 and message in error
