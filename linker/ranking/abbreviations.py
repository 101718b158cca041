"""An abbreviation that a text defines means, all through that text, what its long form means."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kbgraph.common.normalise import fold, name_key
from kbgraph.linker.index.concepts import ConceptNode
from kbgraph.linker.ranking.links import Link, Ranking
from kbgraph.linker.text.tokens import Tokens
from kbgraph.linker.text.words import Is

_LONGEST_BRACKET = 14  # tokens
_RESEMBLING = 0.7  # the least score of a sense whose name shares most of its words with the long form
_SHORT_FORM = re.compile(r"(?=.*[A-Z])(?![A-Z][a-z]{2,}$)[^\W_][\w-]{1,9}")


@dataclass(frozen=True, slots=True)
class Definition:
    """The tokens of a long form, and of every use of its short form in the same text."""

    text: int
    first: int
    stop: int
    uses: Sequence[tuple[int, int]]


def _spelled_from(short: str, words: Sequence[str]) -> int | None:
    """The last of `words` from which on they spell `short`: its first letter an initial, the others in order."""
    letters = fold(short.removesuffix("s")).replace("-", "").replace("_", "")
    for start in reversed(range(max(len(words) - min(len(letters) + 5, 2 * len(letters) + 1), 0), len(words))):
        long = "".join(words[start:])
        if long[:1] == letters[:1] and len(long) > len(letters) + 1:
            rest = iter(long)
            if all(letter in rest for letter in letters):
                return start
    return None


def _long_form(tokens: Tokens, short: str, low: int, stop: int) -> int | None:
    """The first token of the long form that ends at `stop`. It holds no bracket, so never an earlier definition."""
    first, places = max(low, stop - _LONGEST_BRACKET), list[int]()
    for place, flags in enumerate(tokens.flags[first:stop].tolist(), first):
        if flags & (Is.OPENING | Is.CLOSING):
            places.clear()
        elif flags & Is.WORD:
            places.append(place)
    start = _spelled_from(short, [tokens.words.forms[word] for word in tokens.word[places].tolist()])
    return None if start is None else places[start]


def _defined_pairs(tokens: Tokens) -> list[tuple[int, int, int, int]]:
    """The first and stop tokens of each short form, then of its long form."""
    brackets = np.flatnonzero(tokens.flags & (Is.OPENING | Is.CLOSING))
    if len(brackets) < 2:
        return []
    opening, closing = brackets[:-1], brackets[1:]
    paired = ((tokens.flags[opening] & Is.OPENING) > 0) & ((tokens.flags[closing] & Is.CLOSING) > 0)
    paired &= (closing - opening > 1) & (closing - opening <= _LONGEST_BRACKET)
    paired &= (tokens.text[opening] == tokens.text[closing]) & (opening > tokens.text_bounds[tokens.text[opening]])
    pairs = []
    for left, right in zip(opening[paired].tolist(), closing[paired].tolist(), strict=True):
        low = int(tokens.text_bounds[tokens.text[left]])
        inner = tokens.covered(left + 1, right)
        if _SHORT_FORM.fullmatch(inner) and (first := _long_form(tokens, inner, low, left)) is not None:
            pairs.append((left + 1, right, first, left))
            continue
        before = left - 1
        while (
            before > max(low, left - 4) and tokens.touches[before] and tokens.flags[before - 1] & (Is.WORD | Is.JOINER)
        ):
            before -= 1
        outer = tokens.covered(before, left)
        if _SHORT_FORM.fullmatch(outer) and (first := _long_form(tokens, outer, left + 1, right)) is not None:
            pairs.append((before, left, first, right))
    return pairs


def find_definitions(tokens: Tokens) -> list[Definition]:
    pairs = _defined_pairs(tokens)
    if not pairs:
        return []
    # Uses are found by text and first word, so that many definitions in a long text cost no scan each.
    places: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    at = np.flatnonzero(np.isin(tokens.word, tokens.word[[pair[0] for pair in pairs]]))
    for place, text, word in zip(at.tolist(), tokens.text[at].tolist(), tokens.word[at].tolist(), strict=True):
        places[text, word].append(place)
    definitions: dict[tuple[int, ...], Definition] = {}
    for short_first, short_stop, first, stop in pairs:
        text, short = int(tokens.text[first]), tokens.word[short_first:short_stop].tolist()
        if (text, *short) not in definitions:
            uses = [(place, place + len(short)) for place in places[text, short[0]]]
            uses = [
                (low, high)
                for low, high in uses
                if high <= tokens.text_bounds[text + 1] and tokens.word[low:high].tolist() == short
            ]
            definitions[text, *short] = Definition(text, first, stop, uses)
    return list(definitions.values())


def _resembles(concept: ConceptNode, long_form: str) -> bool:
    stems = {word[:5] for word in name_key(long_form).split() if len(word) > 3}
    return 2 * len(stems.intersection(word[:5] for word in name_key(concept.name).split())) > len(stems)


def _meaning(definition: Definition, head: Link | None, ranking: Ranking, kb: str) -> Link | None:
    """The link of the whole long form, or else a sense of the short form that resembles it, or else its ending's."""
    if head is None or head.first > definition.first:
        long_form = ranking.batch.tokens.covered(definition.first, definition.stop)
        for own in ranking.links(ranking.rows_on(*definition.uses[0])):
            if own.concept.kb == kb and own.concept.type and own.score and _resembles(own.concept, long_form):
                return own._replace(score=max(own.score, _RESEMBLING))
    return head


def apply_definitions(links: list[Link], definitions: Sequence[Definition], ranking: Ranking, kb: str) -> list[Link]:
    """For the links of one knowledge base. A defined short form is no surer than its long form."""
    if not definitions:
        return links
    firsts = [link.first for link in links]
    dropped: set[int] = set()
    added: dict[int, Link] = {}
    for definition in definitions:
        row = bisect_left(firsts, definition.stop) - 1
        head = links[row] if row >= 0 and links[row].stop == definition.stop else None
        meaning = _meaning(definition, head, ranking, kb)
        for first, stop in definition.uses:
            low, high = bisect_left(firsts, first), bisect_left(firsts, stop)
            # It stays as it is inside a longer name, and where it is the user's own term.
            if (low and links[low - 1].stop > first) or any(
                one.stop > stop or one.score == 1 for one in links[low:high]
            ):
                continue
            dropped.update(range(low, high))
            if meaning is not None:
                added[first] = meaning._replace(first=first, stop=stop, how="abbreviation", corrected=None)
    kept = [link for row, link in enumerate(links) if row not in dropped]
    return sorted([*kept, *added.values()], key=lambda link: link.first)
