import pytest
from fastapi.testclient import TestClient

from collection.forum import KB, post
from kbgraph.service.application import create_application

BODIES = {
    "/find": {"terms": ["nsaid"], "where": {"board": "a"}},
    "/count": {"with": "nsaid", "by": "board"},
    "/similar": {"text": "Can naproxen make you feel sick?", "limit": 1},
}


@pytest.fixture
def client(kb):
    kb.save([post(1, "[naproxen] gave me [nausea]", board="a"), post(2, "[gout] again", board="b")])
    return lambda **options: TestClient(create_application(kb, kbs=[KB], **options), base_url="http://127.0.0.1")


def test_saved_text_is_given_out_only_on_request(client):
    for path, body in BODIES.items():
        answer = client().post(path, json=body)
        assert (answer.status_code, list(answer.json())) == (404, ["detail"])
        assert "--saved" in answer.text


def test_find_count_and_similar(client):
    service = client(saved=True)
    found, counted, similar = (service.post(path, json=body).json() for path, body in BODIES.items())
    assert (found["total"], found["texts"][0]["text"]) == (1, "naproxen gave me nausea")
    assert [(row["concept_name"], row["group"], row["texts"]) for row in counted["concepts"]] == [("Nausea", "a", 1)]
    assert [one["id"] for one in similar["similar"]] == ["1"]
    assert set(BODIES) <= set(service.get("/openapi.json").json()["paths"])
    for body in {"terms": ["zorbitis"]}, {"terms": []}, {"terms": ["gout"], "collection": "nothing"}:
        assert service.post("/find", json=body).status_code == 422
