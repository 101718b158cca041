"""The corpus and vote readers, on the files as their authors publish them."""

import json

import pytest

from kbgraph.classifier.corpora import read_corpus
from kbgraph.classifier.corpora.tasks import Part, Task


@pytest.mark.parametrize(
    ("name", "task", "texts", "spans"),
    [
        ("gard", Task.TOPICS, 618, 639),
        ("meqsum", Task.TOPICS, 907, None),
        ("mediqa2021/validation.csv", Task.TOPICS, 31, 35),
        ("bear", Task.TERMS, 1660, 4613),
        ("bc5cdr/CDR_DevelopmentSet.txt", Task.LINKING, 500, 9591),
        ("ncbi-disease/NCBItestset_corpus.txt", Task.LINKING, 100, 960),
        ("gscplus", Task.LINKING, 228, None),
        ("spelling", Task.SPELLING, 326, None),
    ],
)
def test_a_published_corpus_is_read_whole_and_its_task_recognised(data, name, task, texts, spans):
    corpus = read_corpus(data / "corpora" / name)
    assert (corpus.task, len(corpus.examples)) == (task, texts)
    assert spans in (None, sum(len(one.marks) for one in corpus.examples))


def test_the_shipped_labels_fit_meqsum(data):
    terms, context = (read_corpus(data / "corpora/meqsum", task).examples for task in (Task.TERMS, Task.CONTEXT))
    assert (len(terms), sum(len(one.spans) for one in terms)) == (150, 884)
    assert sum(mark.negated for one in context if one.is_in(Part.HELD_OUT) for mark in one.marks) == 50


def test_negation_and_experiencer_are_scored_on_the_held_out_half(data, kbgraph, tmp_path):
    (tmp_path / "few.csv").write_text("name,type\npain,disorder\n")
    assert kbgraph("load", tmp_path / "few.csv").returncode == 0
    done = kbgraph(
        "evaluate",
        data / "corpora/meqsum",
        "--task",
        "context",
        "--part",
        "held-out",
        "--kb",
        "few",
        "--format",
        "json",
    )
    kbgraph("unload", "few")
    rows = {(row["Flag"], row["On"]): row for row in json.loads(done.stdout)["tables"]["context"]}
    given, found = rows["someone else's", "labelled spans"], rows["someone else's", "found by link"]
    assert given["Labelled"] == 636
    assert given["Recall"] > found["Recall"] > 0


def test_pico_crowd_is_swept_against_its_experts(data, kbgraph):
    done = kbgraph("votes", data / "corpora/pico-crowd/participants_crowd.json", "--format", "json")
    crowd, experts = json.loads(done.stdout)["tables"]["agreement"]
    assert (crowd["Sentences"], experts["Workers"]) == (423, 3)
    assert experts["Fleiss' kappa"] > crowd["Fleiss' kappa"] > 0
