import json
import random
import re
import zlib

import numpy as np
import pytest
from made_up import DISORDERS, KB, posts, questions, span

from kbgraph.classifier.corpora.examples import Example
from kbgraph.classifier.evaluation import measures
from kbgraph.classifier.evaluation.baselines import c_values
from kbgraph.classifier.evaluation.topic_scores import count_matches
from kbgraph.classifier.folds import experiment_folds, near_duplicate_groups
from kbgraph.linker.text.analysis import shipped_tagger


@pytest.fixture
def evaluate(connection, run):
    def evaluate(*arguments):
        status, out, error = run("evaluate", *arguments, "--kb", KB, "--format", "json")
        assert status == 0, error
        report = json.loads(out)
        return report["facts"] | report["tables"]

    return evaluate


def by_system(rows, measure="F1"):
    return {(row["System"], row["Match"]) if "Match" in row else row["System"]: row[measure] for row in rows}


@pytest.fixture(autouse=True)
def one_process(monkeypatch):
    """Starting workers would take longer than these folds."""
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


def test_topics_are_cross_validated_in_both_configurations_with_ablations(evaluate, topic_corpus):
    report = evaluate(topic_corpus, "--folds", 2, "--ablations")
    f1 = by_system(report["topics"])
    assert min(f1["Default", "exact"], f1["Paper's configuration", "partial"]) > 90
    assert {("Default, no span rules", "exact"), ("Paper's configuration, no disambiguator", "partial")} < set(f1)
    assert by_system(report["entities"], "ROC area")["Default"] > 95
    assert {row["Feature"]: row["Pearson"] for row in report["correlations"]}["first position"] > 0.9


@pytest.mark.parametrize(("task", "system"), [("topics", ("Default", "exact")), ("terms", "CRF")])
def test_random_labels_score_no_better_than_chance_even_with_a_copy_to_train_on(evaluate, write, task, system):
    rng, records = random.Random(0), []
    for post in posts(40):
        named = rng.sample(DISORDERS, 4)
        text = f"{post['text'].partition('.')[0]}. Is it {', '.join(named)}?"
        records.append({"text": text, task: [span(text, rng.choice(named))]})
    path = write("random.jsonl", records)
    assert by_system(evaluate(path, "--folds", 2, "--also", write("copy.jsonl", records * 3))[task])[system] < 55


def test_terms_are_compared_with_the_baselines_and_on_a_second_corpus(evaluate, term_corpus, write, tmp_path):
    text = "We enjoy chess despite <b>$gout$"
    second = write("second.jsonl", [{"text": text, "terms": [span(text, "chess"), span(text, "gout")]}])
    report = evaluate(term_corpus, "--test", second, "--html", tmp_path / "r.html", "--json", tmp_path / "r.json")
    f1 = by_system(report["terms"])
    assert (f1["CRF"], f1["Dictionary"], f1["Knowledge-base matching"]) == (100, 100, 0)
    assert {row["Baseline"]: row["p"] for row in report["paired_tests"]}["Knowledge-base matching"] == 0.002
    assert by_system(report["test_terms"], "Recall")["CRF"] == 50
    assert [(row["Kind"], row["Word"]) for row in report["test_errors"]] == [("mostly false negative", "gout")]
    assert json.loads((tmp_path / "r.json").read_text())["tables"]["terms"] == report["terms"]
    page = (tmp_path / "r.html").read_text()
    assert page.count("<svg") == 4 and "LOWESS" in page
    assert not re.search(r'<script|src=|href="[^#]', page)


def test_a_fixed_model_is_scored_on_the_held_out_half(evaluate, topic_corpus):
    odd = sum(zlib.crc32(question["id"].encode()) % 2 for question in questions())
    report = evaluate(topic_corpus, "--shipped", "--part", "held-out")
    assert report["corpus"] == f"questions.jsonl: {odd} held-out texts"
    assert {row["System"] for row in report["topics"]} == {"Given model"}


def test_linking_needs_the_span_and_the_id(evaluate, write):
    mentions = [(0, 6, "Asthma", "D000001"), (8, 12, "gout", "D999999"), (17, 26, "bad lupus", "D000007")]
    lines = [f"1\t{start}\t{end}\t{text}\tDisease\t{id_}\n" for start, end, text, id_ in mentions]
    report = evaluate(write("c.txt", "1|t|Asthma, gout and bad lupus with eczema and aspirin.\n" + "".join(lines)))
    scores = {row["Match"]: (row["Precision"], row["Recall"]) for row in report["linking"]}
    assert scores == {"span and id": (25, 33.3), "span": (50, 66.7)}


def test_spelling_counts_recovered_mentions_and_false_corrections(evaluate, write):
    write("s/1.txt", "I have psoriasus and qqq, and take metformen for gout.")
    marks = "T1\tMisspelling 7 16\tpsoriasus\nT2\tMisspelling 21 24\tqqq\n"
    notes = "#1\tAnnotatorNotes T1\tpsoriasis\n#2\tAnnotatorNotes T2\tglaucoma\n"
    report = evaluate(write("s/1.ann", marks + notes).parent)
    row = report["spelling"][0]
    assert (row["Mentions"], row["Linked %"], row["Without the speller %"]) == (2, 50, 0)
    assert report["false_corrections"] == [{"Mentions": 3, "Respelled": 2, "False": 1, "False %": 33.33}]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--folds", 99], "questions.jsonl has 36 examples, too few for 99 folds"),
        (["--task", "terms"], "questions.jsonl has labels for topics, and none for terms"),
        (["--shipped", "--folds", 3], "nothing is trained"),
        (["--html", "no/such/folder.html"], "there is no folder"),
    ],
)
def test_an_impossible_evaluation_is_refused_before_any_work(run, topic_corpus, options, message):
    assert message in run("evaluate", topic_corpus, *options)[2]


def test_topics_match_as_distinct_strings_and_partly_at_any_occurrence():
    example = Example("", "Gout? Is severe gout worse than lupus?", ((0, 4),))
    assert count_matches(example, [(0, 4), (16, 20), (32, 37)], partial=False) == (1, 2, 1, 1)
    assert count_matches(example, [(9, 20)], partial=False) == (0, 1, 0, 1)
    assert count_matches(example, [(9, 20)], partial=True) == (1, 1, 1, 1)


def test_a_near_copy_of_a_tested_text_shares_its_fold():
    texts = [question["text"] for question in questions(6)]
    folds = experiment_folds(near_duplicate_groups([*texts, texts[2] + " Thanks", "Another thing"]), 6, 3)
    assert (sorted(folds[:6]), folds[6], folds[7]) == ([0, 0, 1, 1, 2, 2], folds[2], -1)


def test_c_value_discounts_a_phrase_that_stands_inside_longer_ones():
    analysis = shipped_tagger().analyze(["a contact lens", "the contact lens", "a soft contact lens", "the dog"])
    values = dict(zip(analysis.tokens.words.forms, np.unique(analysis.tokens.word, return_index=True)[1], strict=True))
    best = {word: c_values(analysis)[at] for word, at in values.items()}
    assert (best["lens"], best["soft"], best["dog"], best["the"]) == pytest.approx((np.log2(3) * 2, 2, 1, -np.inf))


def test_the_statistics_agree_with_their_definitions():
    predicted, gold = np.array([1, 1, 1, 0, 0, 0, 0, 0], bool), np.array([1, 1, 0, 1, 1, 0, 0, 0], bool)
    assert measures.matthews(predicted, gold) == round((2 * 3 - 1 * 2) / np.sqrt(3 * 4 * 4 * 5), 3)
    counts = measures.binary_counts(np.arange(8), predicted, gold)
    score = measures.score_counts(counts)
    assert (score.precision, score.recall, score.f1) == (66.7, 50, 57.1) and score.low < 57.1 < score.high
    assert measures.paired_test(counts, counts) == (0, 1)
    x = np.linspace(0, 1, 30)
    assert measures.lowess(x, 2 * x + 1, np.array([0, 0.5])) == pytest.approx([1, 2])
    assert measures.lowess(x, abs(x - 0.5), np.array([0.5]), share=0.2) < 0.05
