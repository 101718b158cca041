import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs, quote, urlsplit

import pytest

from kbgraph.service import schemas
from service.ward import MARKUP, ODD_ID, QUESTION

JSON = {"Content-Type": "application/json"}


def test_link_gives_what_the_command_prints(client, kbgraph):
    line = json.dumps({"id": 7, "text": "😀 Half an emoji \ud83d, and\r\n" + QUESTION})
    printed = kbgraph("link", "-", "--format", "jsonl", "--kb", "ward", stdin=line).stdout
    answer = client.post("/link", content=line, headers=JSON).json()
    assert answer == json.loads(printed)
    assert "WARD:asthma" in [concept["id"] for entity in answer["entities"] for concept in entity["concepts"]]


@pytest.mark.parametrize("texts", [[], ["asthma"], ["Is asthma inherited?", "", "a cough"]])
def test_texts_give_a_list_in_their_order(client, kb, texts):
    for path, work in ("/link", kb.link_many), ("/tag", kb.tag_many):
        expected = [result.to_dict() for result in work(texts, kbs=["ward"])]
        assert client.post(path, json={"texts": texts}).json() == expected


def test_concurrent_requests_each_get_their_own_answer_with_their_own_options(client, kb):
    options = [{}, {"explain": True}, {"types": ["drug"]}, {"min_score": 1.0}]
    bodies = [{"text": f"{n}: {QUESTION}", "id": n, **options[n % 4]} for n in range(48)]
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda body: client.post("/link", json=body).json(), bodies))
    assert answers == [kb.link(**body, kbs=["ward"]).to_dict() for body in bodies]


def test_the_documented_answer_has_every_field_of_the_real_one(client):
    answer = client.post("/link", json={"text": QUESTION, "explain": True})
    assert schemas.Document.model_validate_json(answer.content).model_dump(mode="json") == answer.json()


def test_lookup_of_an_id_gives_its_concept_and_no_name_that_shares_its_prefix(kb):
    for term in "WARD:asthma", " ward:ASTHMA ", "WARDX:1":
        assert [match.id for match in kb.lookup(term, kbs=["ward"])] == ["WARD:asthma"]
    assert kb.lookup("MESH:fever", kbs=["ward"]) == []


def test_lookup_gives_candidates(client):
    [match] = client.post("/lookup", json={"term": "ASTHMA"}).json()
    assert (match["id"], match["similarity"], match["usable"]) == ("WARD:asthma", 1, True)


def test_a_concept_comes_with_its_neighbours(client):
    [found] = client.get("/concepts/WARD:asthma", params={"limit": 1}).json()
    assert found["concept"]["name"] == "Asthma"
    neighbours = {one["relation"]: (one["total"], [c["name"] for c in one["concepts"]]) for one in found["neighbours"]}
    assert neighbours == {
        "IS_A": (1, ["Lung disease"]),
        "MEDICATION": (1, ["Salbutamol"]),
        "SAME_AS": (1, ["Bronchial asthma"]),
        "SYMPTOM": (2, ["Cough"]),
    }
    sources = {one["relation"]: one["sources"] for one in found["neighbours"]}
    assert (sources["MEDICATION"], sources["IS_A"]) == (["Ward formulary"], [None])


def test_an_id_may_hold_any_character(client):
    [found] = client.get(f"/concepts/{quote(ODD_ID)}").json()
    assert (found["concept"]["name"], found["neighbours"]) == (MARKUP, [])
    assert client.get("/concepts/WARD:nothing").status_code == 404


def test_the_link_to_neo4j_browser_holds_only_known_ids(client):
    answer = client.post("/graph", json={"ids": ["WARD:asthma", "my own words"]}).json()
    assert [concept["name"] for concept in answer["graph"]["concepts"]] == ["Asthma", "Lung disease"]
    assert "UNWIND ['WARD:asthma'] AS id" in parse_qs(urlsplit(answer["browser_url"]).query)["arg"][0]


def test_health_and_knowledge_bases(client):
    assert client.get("/health").json() == {"status": "ok"}
    assert [(kb["name"], kb["concepts"]) for kb in client.get("/knowledge-bases").json()] == [("ward", 10)]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"text": "my rash', 400, "not JSON: Unterminated string"),
        (b'{"text": "my rash \xe9"}', 400, "not UTF-8"),
        (b"[" * 100_000, 400, "nested too deeply"),
        (b"", 422, "body: Field required"),
        (b'["my rash"]', 422, "body: Input should be"),
        (b"{}", 422, "text: Field required"),
        (b'{"text": ["my rash"]}', 422, "text: Input should be a valid string"),
        (b'{"texts": "my rash"}', 422, "texts: Input should be a valid list"),
        (b'{"texts": ["my rash", 1]}', 422, "texts.1: Input should be a valid string"),
        (b'{"text": "my rash", "texts": []}', 422, "text: Extra inputs"),
        (b'{"text": "my rash", "explian": true}', 422, "explian: Extra inputs"),
        (b'{"text": "my rash", "min_score": NaN}', 422, "min_score: "),
        (b'{"text": "my rash", "types": ["disease"]}', 422, "types.0: Input should be 'disorder'"),
        (b'{"text": "my rash", "id": {}}', 422, "id: Input should be a string or a whole number"),
        (json.dumps({"texts": ["my rash"] * 1001}).encode(), 422, "at most 1000 items"),
        (json.dumps({"text": "my rash " * 250_000}).encode(), 413, "limit of 2,000,000 bytes"),
        ([b" " * 100_000] * 21, 413, "limit of 2,000,000 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_is_refused_with_its_cause_and_without_its_text(client, body, status, cause):
    answer = client.post("/link", content=body, headers=JSON)
    assert answer.status_code == status
    assert cause in answer.json()["detail"]
    assert "my rash" not in answer.text


def test_another_content_type_is_named_as_the_cause(client):
    answer = client.post("/link", data={"text": "asthma"})
    assert (answer.status_code, "Content-Type: application/json" in answer.text) == (415, True)


def test_nothing_of_a_request_is_logged_or_saved(client, kb, log):
    before = log.read_bytes(), list(kb.saved())
    client.post("/link", json={"text": "my asthma"})
    client.post("/link", json={"text": ["my asthma"]})
    client.post("/lookup", json={"term": "my asthma " * 50})
    client.get("/link", params={"text": "my asthma"})
    client.get("/concepts/WARD:asthma")
    client.get("/health")
    assert (log.read_bytes(), list(kb.saved())) == before


def test_a_port_in_use_is_one_line(client, kbgraph):
    run = kbgraph("serve", "--port", client.base_url.port)
    assert run.returncode == 1
    assert run.stderr.startswith(f"Error: Cannot listen on 127.0.0.1, port {client.base_url.port}")
