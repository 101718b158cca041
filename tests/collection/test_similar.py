import csv
import io
import json
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from collection.forum import KB, cypher, post
from kbgraph import ModelError
from kbgraph.collection.encoder import Encoder
from kbgraph.common.progress import SILENT

POSTS = [
    post(1, "Does [*asthma] run in families?", ("susceptibility",), board="a"),
    post(2, "What is the best treatment for [*asthma]?", ("treatment",), board="b"),
    post(3, "Does [*gout] run in families?", ("susceptibility",), board="b"),
    post(4, "Trouble falling asleep", board="a"),
]


@pytest.fixture(scope="module", autouse=True)
def forum(shared_kb):
    shared_kb.save(POSTS, collection="forum")


def ids(kb, text, **options):
    return [int(one.id) for one in kb.similar(text, kbs=[KB], **options).similar]


def test_the_question_that_asks_the_same_comes_first_and_says_why(kb, command):
    result = json.loads(command("similar", "--text", "Is asthma inherited?", "--kb", KB, "--format", "jsonl")[1])
    best = result["similar"][0]
    assert (best["id"], best["text"], best["columns"]) == ("1", POSTS[0].text, {"board": "a"})
    assert (best["why"]["topics"], best["why"]["asks"]) == (["Asthma"], ["susceptibility"])
    assert "topic Asthma; asks susceptibility" in command("similar", "--text", "Is asthma inherited?", "--kb", KB)[1]
    assert ids(kb, "How can I treat my asthma?")[0] == 2
    assert ids(kb, "I have insomnia")[0] == 4
    assert len(list(kb.saved())) == len(POSTS)


def test_the_options_narrow_it_and_a_text_is_not_similar_to_itself(kb):
    assert ids(kb, "Is asthma inherited?", topic=True) == [1, 2]
    assert ids(kb, "Is asthma inherited?", where={"board": "b"}, asks="susceptibility") == [3]
    assert ids(kb, "Is asthma inherited?", experiencer="other") == ids(kb, "?") == []
    assert 1 not in ids(kb, POSTS[0].text, id=1)


def test_a_kept_vector_gives_the_same_score_and_goes_with_its_text(kb, request):
    request.addfinalizer(lambda: kb.save(POSTS, collection="forum"))

    def with_vector():
        return cypher(kb.graph, "MATCH (d:KbgraphDocument) WHERE d.vector IS NOT NULL RETURN d.id ORDER BY d.id")

    assert kb.similar("Is gout inherited?", kbs=[KB]) == kb.similar("Is gout inherited?", kbs=[KB])
    assert len(with_vector()) == len(POSTS)
    kb.save(post(3, "My car will not start"), collection="forum")
    assert with_vector() == [("1",), ("2",), ("4",)]
    assert ids(kb, "The engine is dead")[0] == 3


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text() | st.text('ab "*:~^(){}[]\\/!&|+-'))
@example("text:* AND (asthma OR NOT TO \ud83d")
@example(" ".join(f"w{number}" for number in range(3_000)))
def test_any_text_stays_text_in_lucene(kb, text):
    assert ids(kb, f"{text} {POSTS[1].text}", asks="treatment") == [2]


def test_a_table_of_questions_gets_a_row_for_each_match(command, tmp_path):
    (path := tmp_path / "inbox.csv").write_text("id,text\na,Is gout inherited?\nb,\n")
    rows = csv.DictReader(io.StringIO(command("similar", path, "--kb", KB, "--limit", 1, "--format", "csv")[1]))
    assert [(row["id"], row["similar_id"], row["board"]) for row in rows] == [("a", "3", "b"), ("b", "", "")]


def test_a_folder_without_the_model_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("KBGRAPH_ENCODER", str(tmp_path))
    (tmp_path / "model_quantized.onnx").write_bytes(b"another model")
    with pytest.raises(ModelError, match="lacks the file onnx/model_quantized"):
        Encoder(SILENT)


def test_linking_does_not_import_the_encoder():
    program = f"import kbgraph, sys; kbgraph.connect().link('gout?', kbs=['{KB}']); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "kbgraph.api" in modules
    assert not {"tokenizers", "kbgraph.collection.encoder"} & set(modules)


def test_a_large_save_builds_the_index_again_by_itself(kb, monkeypatch):
    def index():
        return cypher(kb.graph, "SHOW FULLTEXT INDEXES YIELD name, id WHERE name = 'kbgraph_texts' RETURN id")

    monkeypatch.setattr("kbgraph.collection.text_index._FEWEST_FOR_REBUILD", 2)
    kb.similar("gout", kbs=[KB])
    before = index()
    kb.save(post(5, "A sore toe"))
    assert index() == before
    kb.save([post(6, "A stiff neck"), post(7, "A dry cough")])
    assert index() not in ([], before)
    best = kb.similar("A dry cough", kbs=[KB]).similar[0]
    assert (best.id, best.why.wording) == ("7", 1)
