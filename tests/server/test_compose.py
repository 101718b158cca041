"""docker-compose.yml, as far as it can be checked without a Docker engine."""

from importlib.resources import files
from pathlib import Path

import httpx
import yaml

from kbgraph.cypher.server import settings

COMPOSE = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text(encoding="utf-8"))
SERVICE = COMPOSE["services"]["neo4j"]
# The image reads `_` as `.`, and `__` as `_`.
SETTINGS = {
    name.removeprefix("NEO4J_").replace("_", ".").replace("..", "_"): value
    for name, value in SERVICE["environment"].items()
    if name != "NEO4J_AUTH"
}


def test_it_runs_the_release_that_the_local_server_does():
    version = SERVICE["image"].removeprefix("neo4j:").removesuffix("-community")
    assert f"/neo4j-{version}.jar" in files("kbgraph.cypher.server").joinpath("jars.tsv").read_text(encoding="utf-8")


def test_that_release_knows_every_setting(graph):
    with graph.session() as session:
        assert set(SETTINGS) <= set(session.run("SHOW SETTINGS YIELD name").value())


def test_it_is_as_private_as_the_local_server():
    assert SERVICE["ports"] == ["127.0.0.1:7474:7474", "127.0.0.1:7687:7687"]
    assert settings.PRIVATE.items() <= SETTINGS.items()
    policy = settings.content_security_policy("127.0.0.1:7687", "localhost:7687")
    assert SETTINGS["dbms.security.http_static_content_security_policy_header"] == policy
    assert SERVICE["environment"]["NEO4J_AUTH"].startswith("neo4j/${NEO4J_PASSWORD:?")


def test_the_graph_is_in_a_volume():
    assert [f"{name}:/data" for name in COMPOSE["volumes"]] == SERVICE["volumes"]


def test_the_health_check_asks_for_a_page_that_needs_no_password(graph):
    address = SERVICE["healthcheck"]["test"][-1].replace("7474", str(httpx.URL(graph.browser_url).port))
    assert httpx.get(address, trust_env=False).status_code == 200
