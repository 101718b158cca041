"""The linker's sources of candidates, its ranker and its assertion model are handed in."""

import json
from dataclasses import replace

import numpy as np
import pytest

from kbgraph import connect
from kbgraph.linker.assertion import Assertions
from kbgraph.linker.mentions.table import Proposals
from kbgraph.linker.pipeline import default_stages


def backwards(batch, lexicon):
    """Reads every word from right to left."""
    first = np.arange(len(batch.words))
    yield Proposals("backwards", first, first + 1, [key[::-1] for key in batch.words.keys])


class TrustsBackwards:
    def log_odds(self, table, batch):
        return 10 * table.feature("backwards") - 5

    def relation_weight(self, kind):
        return 0.0


def test_a_toy_source_ranker_and_assertion_model_need_no_change_to_the_linker(kb, starter_home):
    stages = default_stages()
    stages = replace(
        stages,
        sources=[*stages.sources, backwards],
        ranker=TrustsBackwards(),
        assertions=lambda batch, entities: Assertions(np.tile([1, -1, -1], (len(batch.tokens), 1))),
    )
    with connect(home=starter_home, stages=stages) as toy:
        [entity] = [one for one in toy.link("Is amhtsa like gout?", explain=True).entities if one.concepts]
        assert toy.lookup("amhtsa")[0].id == "MESH:D001249"
    [concept] = entity.concepts
    assert (entity.text, entity.negated) == ("amhtsa", True)
    assert (concept.id, concept.score, concept.explanation.how) == ("MESH:D001249", 0.993, "backwards")


@pytest.mark.parametrize(
    "term", ["my back hurts", "MS", "heart atack", "all", "cold", "Crohn's", "can't sleep", "pain"]
)
def test_lookup_and_link_agree(kb, term):
    linked = {concept.id: concept.score for entity in kb.link(term).entities for concept in entity.concepts}
    assert {match.id: match.score for match in kb.lookup(term) if match.usable} == linked


def test_the_ranker_learns_a_users_own_links(kb, command, starter_home, tmp_path):
    frames = ["I have had {} for years.", "My {} is back again", "what helps {} at night?", "She was treated for {}."]
    frames += ["Is {} inherited?", "The doctor says it is {}", "{} keeps me off work", "My son's {} got worse today."]
    corpus, model = tmp_path / "links.jsonl", tmp_path / "ranker.npz"
    with corpus.open("w", encoding="utf-8") as file:
        for frame in frames:
            entity = {"start": frame.index("{"), "end": frame.index("{") + 7, "concepts": [{"id": "MESH:D006073"}]}
            print(json.dumps({"text": frame.format("grumbis"), "entities": [entity]}), file=file)
    done = command("train", corpus, "--task", "linking", "--output", model)
    assert done.returncode == 0, done.stderr
    text = "I was diagnosed with grumbis and asthma."
    with connect(home=starter_home, model=model) as taught:
        assert [c.id for one in taught.link(text).entities for c in one.concepts] == ["MESH:D006073", "MESH:D001249"]
    assert [c.id for one in kb.link(text).entities for c in one.concepts] == ["MESH:D001249"]
