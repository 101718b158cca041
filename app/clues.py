"""Which nearby words decided an ambiguous link. Each is left out in turn, and the senses are weighed again."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice

import numpy as np

from kbgraph.linker.learning.arrays import Floats
from kbgraph.linker.mentions.senses import REACH, SenseInventory
from kbgraph.linker.mentions.table import candidate_table
from kbgraph.linker.pipeline import Linked, Linker
from kbgraph.linker.ranking.links import Link, Ranking
from kbgraph.linker.text.analysis import shipped_tagger
from kbgraph.linker.text.tokens import Tokens
from kbgraph.linker.text.words import Is

Clues = dict[int, tuple[str, ...]]
"""By the link's row in the table of candidates."""

_LINKS_PER_TEXT, _WORDS_TRIED = 20, 16
"""These bound the extra work for a text at 340 short passages."""

_RIVAL_CHANCE = 0.01
"""A less likely rival is shown as "under 1%", and nobody asks why it lost."""

_MOST_CLUES = 3
_SHORTEST_CLUE = 3
"""In letters. Nearly all shorter words are function words."""

_LEAST_EFFECT = 0.4
"""In log odds: without the word, an even chance would fall to 40%."""

_MARGIN = 1e-6  # keeps the log odds of a probability of 0 or 1 finite


@dataclass(frozen=True, slots=True)
class _Trial:
    """The passage around a link, with the word `left_out` blanked. `start` is the mention's offset in it."""

    link: int
    left_out: str | None
    passage: str
    start: int


def _trials(number: int, link: Link, tokens: Tokens) -> Iterator[_Trial]:
    """The whole passage comes first."""
    low = max(link.first - REACH, tokens.text_bounds[link.text])
    high = min(link.stop + REACH, tokens.text_bounds[link.text + 1])
    offset = tokens.start[low]
    passage, start = tokens.texts[link.text][offset : tokens.end[high - 1]], tokens.start[link.first] - offset
    yield _Trial(number, None, passage, start)
    around = [*range(low, link.first), *range(link.stop, high)]
    words = [at for at in around if tokens.flags[at] & Is.LETTERS and tokens.widths[at] >= _SHORTEST_CLUE]
    for at in sorted(words, key=lambda at: abs(at - link.first))[:_WORDS_TRIED]:
        left, right = tokens.start[at] - offset, tokens.end[at] - offset
        yield _Trial(number, passage[left:right], passage[:left] + " " * (right - left) + passage[right:], start)


def _log_odds(trials: list[_Trial], links: list[Link], linker: Linker) -> Floats:
    """Those of each trial's sense, by the sense inventory alone. The ranker's trees would hide small effects."""
    batch = linker.read(shipped_tagger().analyze([trial.passage for trial in trials]))
    inventories = [source for source in linker.stages.sources if isinstance(source, SenseInventory)]
    table, chances = candidate_table(batch, linker.lexicon, inventories), np.zeros(len(trials))
    first = batch.words.first[table.first]
    columns = batch.tokens.text[first], batch.tokens.start[first], table.senses, table.feature("sense probability")
    for number, start, sense, chance in zip(*columns, strict=True):
        if start == trials[number].start and sense.concept.id == links[trials[number].link].concept.id:
            chances[number] = max(chances[number], chance)
    chances = chances.clip(_MARGIN, 1 - _MARGIN)
    return np.log(chances / (1 - chances))


def _is_ambiguous(link: Link, ranking: Ranking) -> bool:
    """Its words have known senses, and another concept had a real chance."""
    rows = ranking.rows_on(link.first, link.stop)
    rivals = [row for row in rows if ranking.table.senses[row].concept.id != link.concept.id]
    return bool(ranking.table.feature("sense")[rows].any() and (ranking.priors[rivals] >= _RIVAL_CHANCE).any())


def find_clues(linked: Linked, linker: Linker) -> Clues:
    """For each ambiguous link, the words that spoke most for it, strongest first."""
    ambiguous = (link for links in linked.entities.links for link in links if _is_ambiguous(link, linked.ranking))
    links = [link for _, own in groupby(ambiguous, lambda link: link.text) for link in islice(own, _LINKS_PER_TEXT)]
    trials = [trial for number, link in enumerate(links) for trial in _trials(number, link, linked.batch.tokens)]
    whole, effects = 0.0, defaultdict[int, dict[str, float]](dict)
    for trial, log_odds in zip(trials, _log_odds(trials, links, linker) if trials else (), strict=True):
        if trial.left_out is None:
            whole = log_odds
        elif whole - log_odds >= _LEAST_EFFECT:
            effects[links[trial.link].row].setdefault(trial.left_out, whole - log_odds)
    return {row: tuple(sorted(words, key=lambda word: -words[word])[:_MOST_CLUES]) for row, words in effects.items()}
