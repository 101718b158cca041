"""The score of a link: how well the name matched, less what its kind and its rivals leave in doubt."""

from kbgraph.linker.ranking.coherence import Link

_KIND_WORTH = {"preferred": 1.0, "synonym": 0.95, "related": 0.7}
_ACRONYM_WORTH = 0.8
_CLEAR_LEAD = 40


def confidence(link: Link) -> float:
    """Between 0 and 1. A concept's own name, spelled right and shared with no other concept, scores 1."""
    chosen, mention = link.chosen, link.mention
    score = chosen.score * _KIND_WORTH[chosen.kind]
    if chosen.is_acronym and mention.how != "abbreviation":
        score *= _ACRONYM_WORTH
    if len(mention.candidates) > 1:
        rival = max(candidate.prior for candidate in mention.candidates if candidate is not chosen)
        lead = chosen.prior - rival + _CLEAR_LEAD * any(support.triples for support in link.support)
        score *= 0.75 + 0.25 * min(max(lead, 0) / _CLEAR_LEAD, 1)
    return round(score, 3)
