import json
from pathlib import Path

import pytest


def test_the_first_command_prints_what_the_readme_shows(first_run):
    assert first_run.returncode == 0, first_run.stderr
    assert "kbgraph stop" in first_run.stderr
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    assert " ".join(first_run.stdout.split()) in " ".join(readme.split())
    assert "MESH:D001172" in first_run.stdout


def test_jsonl_has_the_designed_fields_in_input_order(kb, command, tmp_path):
    path = tmp_path / "questions.jsonl"
    path.write_text('{"id": "q1", "text": "Is asthma inherited?"}\n\n{"id": 2, "text": ""}\n', encoding="utf-8")
    done = command("link", path, "--format", "jsonl")
    assert (done.returncode, done.stderr) == (0, "")
    first, second = map(json.loads, done.stdout.splitlines())
    assert second == {"id": 2, "text": "", "entities": [], "terms": [], "asks": []}
    assert first == kb.link("Is asthma inherited?", id="q1").to_dict()
    (entity,) = first["entities"]
    assert entity.items() >= {"start": 3, "end": 9, "text": "asthma", "type": "disorder", "topic": True}.items()
    assert entity["topic_score"] > 0.5
    (concept,) = entity["concepts"]
    assert concept.items() >= {"id": "MESH:D001249", "kb": "starter", "name": "Asthma", "start": 3}.items()
    assert 0.9 < concept["score"] < 1 and concept["url"].startswith("https://")
    assert concept["semantic_types"] == ["T047"] and {"UMLS:C0004096", "MONDO:0004979"} <= set(concept["xrefs"])
    assert first["terms"] == [{"start": 3, "end": 9, "text": "asthma"}]


def test_explain_and_lookup_name_the_match_and_its_rivals(kb, command):
    explained = command("link", "--text", "Is MS inherited?", "--explain").stdout
    assert all(words in explained for words in ("(MESH:D009103)", "It could also be", "Taken as the topic"))
    assert "MESH:D009103" in command("lookup", "MS").stdout


def test_an_explanation_names_the_words_that_chose_a_sense(kb):
    document = kb.link("Last Tuesday they said that I have MS, with a heart murmur.", explain=True)
    [why] = [entity.concepts[0].explanation for entity in document.entities if entity.text == "MS"]
    assert why.winner.id == "MESH:D008946"
    assert why.clues and set(why.clues) <= {"heart", "murmur"}


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["missing.txt"], "--text"),
        (["--text", "x", "--kb", "nope"], "kbgraph load"),
        (["--text", "x", "--model", "m"], "train"),
    ],
)
def test_a_mistake_gets_one_line_that_says_what_to_do(kb, command, arguments, advice):
    done = command("link", *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert advice in done.stderr


def test_text_is_stored_only_on_request(kb, command, starter_home):
    def stored(text):
        query = (
            "MATCH (d:Document {text: $text}) OPTIONAL MATCH (d)-[m:MENTIONS]->(c) RETURN m.start, m.end, m.topic, c.id"
        )
        return [tuple(row) for row in kb.graph.driver.execute_query(query, text=text).records]

    private, shared = "Is asthma inherited, asks Quillfeather?", "Is asthma inherited?"
    assert command("link", "--text", private).returncode == 0
    for _ in range(2):
        assert command("link", "--text", shared, "--save").returncode == 0
    assert stored(private) == []
    assert stored(shared) == [(3, 9, True, "MESH:D001249")]
    files = [path for path in starter_home.rglob("*") if path.is_file()]
    assert files and not [path for path in files if b"quillfeather" in path.read_bytes().lower()]
