import numpy as np
import pytest
from made_up import KB, posts, span

import kbgraph
from kbgraph.classifier.model_files import open_models
from kbgraph.classifier.terms.model import SHIPPED_TERMS
from kbgraph.linker.learning import model_file


def test_trained_models_of_both_kinds_are_used_together(connection, run, topic_corpus, term_corpus, tmp_path):
    models = [tmp_path / "a.npz", tmp_path / "b.npz"]
    for corpus, model in zip((term_corpus, topic_corpus), models, strict=True):
        assert run("train", corpus, "--kb", KB, "--output", model)[0] == 0
    text = "I had gout and took aspirin. I enjoy sailing despite the winter. What causes lupus?"
    with kbgraph.connect(model=models) as trained:
        linked = trained.link(text, kbs=[KB])
    assert [term.text for term in linked.terms] == ["sailing"]
    assert [topic.text for topic in linked.topics] == ["lupus"]
    assert "sailing" not in [term.text for term in connection.tag(text, kbs=[KB]).terms]


def test_training_replaces_no_file_unless_told_to(run, term_corpus, write, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    earlier = write("terms.npz", "mine")
    assert "terms.npz exists" in run("train", term_corpus)[2]
    for command in ("train", "--output"), ("evaluate", "--json"), ("evaluate", "--html"), ("terms", "--html"):
        assert "Add --overwrite" in run(command[0], term_corpus, command[1], earlier)[2]
    assert "uses that file already" in run("train", term_corpus, "--output", term_corpus, "--overwrite")[2]
    assert earlier.read_text() == "mine"


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([{"text": post["text"], "terms": []} for post in posts()], "c.jsonl has one class only"),
        ([{"text": "gout", "terms": [[0, 4]]}], "c.jsonl: The corpus has one class only"),
        ([{"text": "Is gout rare?", "topics": [span("Is gout", "gout")]}], "c.jsonl: 3 folds need at least 3"),
    ],
)
def test_a_corpus_that_cannot_teach_is_refused(connection, run, write, tmp_path, records, message):
    assert message in run("train", write("c.jsonl", records), "--kb", KB, "--output", tmp_path / "m.npz")[2]
    assert not (tmp_path / "m.npz").exists()


def test_a_damaged_newer_or_second_model_gets_a_clear_error(write, monkeypatch, tmp_path):
    whole = SHIPPED_TERMS.read_bytes()
    model_file.write_model(tmp_path / "empty.npz", "terms", {}, {"other": np.zeros(1)})
    with monkeypatch.context() as patch:
        patch.setattr(model_file, "MODEL_FORMAT", 99)
        model_file.write_model(tmp_path / "newer.npz", "terms", {}, {})
    for paths, message in [
        (write("cut.npz", whole[:999]), "damaged"),
        (tmp_path / "empty.npz", "damaged"),
        (tmp_path / "newer.npz", "Upgrade kbgraph"),
        ([SHIPPED_TERMS, write("copy.npz", whole)], "both terms models"),
    ]:
        with pytest.raises(kbgraph.ModelError, match=message):
            open_models(paths)
