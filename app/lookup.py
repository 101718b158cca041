"""One term's candidates. They are the rows of the table that `link` makes for it, so the two cannot disagree."""

from collections.abc import Iterator
from dataclasses import dataclass

from kbgraph.collection.exploring import neighbourhoods
from kbgraph.collection.naming import CURIE
from kbgraph.common.characters import encodable
from kbgraph.common.errors import InputError
from kbgraph.common.normalise import name_key
from kbgraph.cypher.graph import Graph
from kbgraph.linker.index.concepts import Sense
from kbgraph.linker.index.name_filter import LONGEST_NAME
from kbgraph.linker.index.names import bag_of, mismatch
from kbgraph.linker.pipeline import Linked, Linker
from kbgraph.linker.ranking.links import LINK_THRESHOLD, Link
from kbgraph.linker.text.analysis import Analyzer
from kbgraph.loader.identifiers import written_xref
from kbgraph.results.reasons import match_reason

_HITS = 50


@dataclass(frozen=True, slots=True)
class Match:
    """`score` is the probability that the link is right, and `prior` is that before the graph's relations count.

    `similarity` is the TF-IDF cosine of the term and `matched_name`. `link` gives the matches that are `usable`.
    """

    id: str
    kb: str
    name: str
    type: str | None
    matched_name: str
    kind: str
    score: float
    prior: float
    usable: bool
    reason: str
    similarity: float


def _match(sense: Sense, score: float, prior: float, usable: bool, reason: str, cosines: dict[str, float]) -> Match:
    concept = sense.concept
    facts = concept.id, concept.kb, concept.name, concept.type, sense.name, sense.kind
    return Match(*facts, score, prior, usable, reason, cosines.get(name_key(sense.name), 0.0))


def _refusal(link: Link) -> str:
    if link.sense.blocks:
        return "your own terms block it"
    if link.concept.type is None:
        return "it is not medical"
    return "it is unlikely without more context" if link.score < LINK_THRESHOLD else "another reading is likelier"


def _table_matches(linked: Linked, cosines: dict[str, float]) -> Iterator[Match]:
    ranking, tokens = linked.ranking, linked.batch.tokens
    given = [link for links in linked.entities.links for link in links]
    for number, link in enumerate([*given, *ranking.links(list(range(len(ranking.table))))]):
        is_part = link.stop - link.first < len(tokens)
        reasons = [f"For “{tokens.covered(link.first, link.stop)}” alone."] if is_part else []
        reasons.append(match_reason(link.how, link.sense.kind, link.sense.name))
        reasons += [] if number < len(given) else [f"Not used: {_refusal(link)}."]
        prior = float(ranking.priors[link.row])
        yield _match(link.sense, link.score, prior, number < len(given), " ".join(reasons), cosines)


def _id_matches(term: str, linker: Linker, graph: Graph) -> list[Match] | None:
    """The concepts that have this id or xref. None if it is no id, as "type:2 diabetes" or "covid:19" are not."""
    well_known = written_xref(term)
    if not (well_known or CURIE.fullmatch(term)):
        return None
    kbs = list(linker.lexicon.identities.precedence)
    found = neighbourhoods(graph, well_known or encodable(term), kbs, limit=0) if kbs else []
    matches = [
        Match(one.id, one.kb, one.name, one.type, term, "id", 1.0, 1.0, one.type is not None, "It has this id.", 1.0)
        for one in (neighbourhood.concept for neighbourhood in found)
    ]
    return matches if matches or well_known else None


def look_up(term: str, linker: Linker, graph: Graph, analyzer: Analyzer, limit: int) -> list[Match]:
    """Each concept's best match, best first. After the table's rows come the names that merely share a word."""
    if (by_id := _id_matches(term.strip(), linker, graph)) is not None:
        return by_id[:limit]
    linked = linker.link(analyzer.analyze([term]))
    keys = linked.batch.words.keys
    if not 0 < len(keys) <= LONGEST_NAME:
        raise InputError(f"A term has 1 to {LONGEST_NAME} words, and this has {len(keys)}. Use `link` for a text.")
    bag, cosines = bag_of(keys), {" ".join(keys): 1.0}
    for index in linker.lexicon.indexes if bag else ():
        cosines = index.search([bag], every=False, limit=_HITS)[0] | cosines
    matches = list(_table_matches(linked, cosines))
    for key, senses in linker.lexicon.senses(cosines).items():
        cause = mismatch(bag, key, cosines[key]) or "the words are too general"
        for sense in senses.all:
            reason = f"It shares a word with the name “{sense.name}”. Not used: {cause}."
            matches.append(_match(sense, 0.0, 0.0, False, reason, cosines))
    best: dict[tuple[str, str], Match] = {}
    for match in sorted(matches, key=lambda one: (not one.usable, -one.score, 0 if one.usable else -one.similarity)):
        best.setdefault((match.kb, match.id), match)
    return list(best.values())[:limit]
