"""Why a concept or a topic was chosen, in plain sentences. The page and `--explain` both show these."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kbgraph.results.entities import Entity, MatchExplanation

_MOST_NAMED = 3
_KINDS = {"preferred": "name", "synonym": "synonym", "related": "loosely related name"}
_MATCHES = {
    "exact": "The words match its {name}.",
    "respelled": "With their spelling corrected, the words match its {name}.",
    "full-text": "The words are nearly those of its {name}.",
    "sense": "It is one of the things that these words are known to stand for.",
    "meaning": "The words are close in meaning to its {name}.",
    "learned": "These words meant this in the texts that kbgraph learned from.",
    "abbreviation": "The text itself says that this is short for its {name}.",
    "coordination": "With the word that they share in a list, the words match its {name}.",
}
_CERTAINTIES = {0.95: "Almost certainly right", 0.8: "Very likely right", 0.6: "Likely right", 0.0: "This may be wrong"}
"""Each phrase holds from its probability up."""

_TOPIC_SIGNS = {
    "the way that the question is worded": ("CRF", "sentence", "heading", "style"),
    "how often it comes up": ("frequency", "repetition"),
    "where it stands in the text": ("position", "order"),
    "what else the text mentions": ("other", "rivals", "number of entities"),
    "the words next to it": ("preceding", "next"),
    "whether it is denied": ("negated",),
    "how rare it is": ("rarity",),
    "the kind of thing that it is": ("type",),
    "how surely it is a medical term": ("score", "ambiguity", "mention", "link"),
}
"""Each feature of the topic model belongs to the first sign that has a part of its name, or else to its own words."""
_OWN_WORDS = "its own words"
_NOTABLE_LOG_ODDS = 0.1
"""Less than this changes a probability by under 3 points, which is not worth a reader's time."""


def percent(probability: float) -> str:
    """Rounding never makes a guess look certain or impossible."""
    if 0.99 < probability < 1:
        return "over 99%"
    return "under 1%" if probability < 0.01 else f"{round(probability, 2):.0%}"


def _listed(parts: Sequence[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def match_reason(how: str, kind: str, name: str) -> str:
    """How some words led to a concept. A source of candidates that a user has added has a `how` of its own."""
    return _MATCHES.get(how, "The words led to its {name}.").format(name=f"{_KINDS.get(kind, kind)} “{name}”")


def _relation_reasons(why: "MatchExplanation") -> Iterator[str]:
    related = [
        f"“{other.name}” ({', '.join(other.types).lower().replace('_', ' ')})" for other in why.relations[:_MOST_NAMED]
    ]
    if related:
        yield f"The graph relates it to {_listed(related)}, which the text also mentions."
        if why.winner.score > why.winner.prior and percent(why.winner.score) != percent(why.winner.prior):
            yield f"That raised its chance from {percent(why.winner.prior)}."


def link_reasons(why: "MatchExplanation") -> list[str]:
    """What matched, which other words and relations decided, what else it could have meant, and how sure that is."""
    score = why.winner.score
    reasons = [match_reason(why.how, why.winner.kind, why.winner.matched_name)]
    if why.clues:
        verb = "points" if len(why.clues) == 1 else "point"
        reasons.append(f"Nearby, {_listed([f'“{word}”' for word in why.clues])} {verb} to this meaning.")
    reasons += _relation_reasons(why)
    if score == 1:
        return [*reasons, "It is one of your own terms, so it is taken as certain."]
    rivals = [f"“{rival.name}” ({percent(rival.score)})" for rival in why.losers[:_MOST_NAMED]]
    reasons.append(f"It could also be {_listed(rivals, 'or')}." if rivals else "No other concept fits the words.")
    certainty = next(phrase for least, phrase in _CERTAINTIES.items() if score >= least)
    return [*reasons, f"{certainty} ({percent(score)})."]


def _topic_sign(feature: str) -> str:
    return next((sign for sign, parts in _TOPIC_SIGNS.items() if any(part in feature for part in parts)), _OWN_WORDS)


def topic_reasons(entity: "Entity") -> list[str]:
    """Whether the entity is what the text is about, how sure that is, and what spoke for and against it."""
    chance = percent(entity.topic_score)
    if not entity.topic:
        reasons = [f"Not taken as the topic: the chance that it is one is {chance}."]
    elif entity.topic_score < 0.5:
        reasons = [f"Taken as the topic, but unsurely ({chance})."]
    else:
        reasons = [f"Taken as the topic ({chance} sure)."]
    weights: dict[str, float] = defaultdict(float)
    for feature, weight in entity.topic_features or ():
        weights[_topic_sign(feature)] += weight
    strongest = sorted(weights, key=lambda sign: -abs(weights[sign]))
    for title, direction in ("For it", 1), ("Against it", -1):
        if signs := [sign for sign in strongest if weights[sign] * direction >= _NOTABLE_LOG_ODDS]:
            reasons.append(f"{title}: {_listed(signs)}.")
    return reasons
