import json

import pytest

from kbgraph.cypher.catalogue import knowledge_bases
from kbgraph.cypher.graph import only_reads


def test_status_and_stop_work_and_make_nothing_when_nothing_runs(kbgraph, tmp_path):
    env = {"KBGRAPH_HOME": tmp_path / "home"}
    for command in "status", "stop":
        run = kbgraph(command, env=env)
        assert (run.returncode, run.stderr) == (0, "")
        assert "not running" in run.stdout
    status = json.loads(kbgraph("status", "--format", "json", env=env).stdout)
    assert (status["running"], status["uri"], status["knowledge_bases"]) == (False, None, [])
    assert not (tmp_path / "home").exists()


def test_status_describes_the_running_server(kbgraph, graph):
    status = json.loads(kbgraph("status", "--format", "json").stdout)
    assert (status["uri"], status["browser_url"]) == (graph.uri, graph.browser_url)
    assert status["password_file"] == str(graph.password_file)
    assert [kb["name"] for kb in status["knowledge_bases"]] == [kb.name for kb in knowledge_bases(graph)]


def test_status_still_lists_the_knowledge_bases_after_stop(kbgraph, second, tmp_path):
    env = {"KBGRAPH_HOME": second.home}
    file = tmp_path / "clinic.nt"
    file.write_text('<http://dbpedia.org/resource/Gout> <http://www.w3.org/2000/01/rdf-schema#label> "Gout"@en .\n')
    assert kbgraph("load", file, "--name", "clinic", env=env).returncode == 0
    assert kbgraph("stop", env=env).stdout.startswith("Stopped")
    [kb] = json.loads(kbgraph("status", "--format", "json", env=env).stdout)["knowledge_bases"]
    assert (kb["name"], kb["concepts"], kb["relations"]) == ("clinic", 1, 0)
    assert "clinic" in kbgraph("status", env=env).stdout
    assert second.running() is None


@pytest.mark.parametrize(
    "query", ["knowledge_bases", "link/exact_names", "link/search_names", "link/relations_among", "explore/saved"]
)
def test_reading_queries_may_be_retried(query):
    assert only_reads(query)


@pytest.mark.parametrize("query", ["add_probe", "await_indices", "load/switch", "load/delete_names"])
def test_writing_queries_and_procedures_may_not(query):
    assert not only_reads(query)
