"""The plain sentences that explain a result."""

from dataclasses import replace

import pytest

from kbgraph.outputs import terminal
from kbgraph.results import Document, Entity, LinkedConcept, MatchExplanation, Related, Rival
from kbgraph.results.reasons import link_reasons, percent

WHY = MatchExplanation(
    "sense",
    Rival("X:1", "Multiple Sclerosis", "MS", "synonym", 0.9, 0.6),
    (Rival("X:2", "Mitral Stenosis", "MS", "synonym", 0.08, 0.3), Rival("X:3", "Morphine", "MS", "related", 0.002, 0)),
    (Related("X:4", "Numbness", 1, 0, ("HAS_SYMPTOM",)),),
    ("MRI", "lesions"),
)
WHY = replace(WHY, reasons=tuple(link_reasons(WHY)))
FEATURES = ("CRF share of the text", 2.9), ("CRF rank", -0.5), ("frequency", 0.3), ("first position", -0.4)
ENTITY = Entity(0, 2, "MS", "disorder", True, 0.84, (LinkedConcept("X:1", "kb", "MS", 0.9, 0, 2, (), (), WHY),))
ENTITY = replace(ENTITY, topic_features=FEATURES)


def test_the_page_and_the_terminal_get_the_same_sentences():
    entity = ENTITY.to_dict()
    reasons = entity["concepts"][0]["explanation"]["reasons"]
    assert reasons == [
        "It is one of the things that these words are known to stand for.",
        "Nearby, “MRI” and “lesions” point to this meaning.",
        "The graph relates it to “Numbness” (has symptom), which the text also mentions.",
        "That raised its chance from 60%.",
        "It could also be “Mitral Stenosis” (8%) or “Morphine” (under 1%).",
        "Very likely right (90%).",
    ]
    assert entity["topic_reasons"] == [
        "Taken as the topic (84% sure).",
        "For it: the way that the question is worded and how often it comes up.",
        "Against it: where it stands in the text.",
    ]
    printed = terminal.encode([Document("q", "MS", (ENTITY,))], terminal.PLAIN).decode()
    assert all(sentence in printed for sentence in reasons + entity["topic_reasons"])


@pytest.mark.parametrize(("probability", "words"), [(0.999, "over 99%"), (0.5, "50%"), (0.004, "under 1%")])
def test_rounding_makes_no_guess_look_certain(probability, words):
    assert percent(probability) == words
