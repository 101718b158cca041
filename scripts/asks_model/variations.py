"""More texts for the teacher to label: real sentences alone, in new company, and with words lost or swapped."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from kbgraph.linker.text.analysis import Tag, shipped_tagger

_VARIED, _JOINED = 60_000, 8_000
_ASKING = 0.75  # the share of the varied sentences that start as a question
_SWAPPED_TAGS = {Tag.NOUN, Tag.ADJ, Tag.VERB, Tag.ADV}
_WORD_SWAP, _WORD_LOSS = 0.22, 0.05  # shares of the words
_SPLICED, _CARELESS = 0.25, 0.3  # shares of the sentences

Sentence = list[tuple[str, int]]
"""Tokens, each after a space if it had one, with their tags."""


def split_sentences(texts: Sequence[str]) -> list[Sentence]:
    """The distinct sentences."""
    analysis = shipped_tagger().analyze(texts)
    tokens = analysis.tokens
    spaced = zip(tokens.word.tolist(), tokens.touches.tolist(), strict=True)
    typed = [" " * (not touches) + tokens.words.typed[word] for word, touches in spaced]
    tagged = list(zip(typed, analysis.tags.tolist(), strict=True))
    return list({text_of(one := tagged[low:high]): one for low, high in pairwise(tokens.sentence_bounds)}.values())


def text_of(sentence: Sentence) -> str:
    return "".join(word for word, _ in sentence).strip()


def variations(asking: Sequence[Sentence], telling: Sequence[Sentence], chance: random.Random) -> Iterator[str]:
    """A word is swapped for another with its tag. A spliced sentence goes on as the end of a question."""
    by_tag = defaultdict(list)
    for word, tag in (token for sentence in asking for token in sentence):
        by_tag[tag].append(f" {word.strip()}")

    def varied(sentences: Sequence[Sentence]) -> str:
        sentence = chance.choice(sentences)
        if chance.random() < _SPLICED:
            other = chance.choice(asking)
            sentence = sentence[: chance.randint(1, len(sentence))] + other[chance.randrange(len(other)) :]
        words = [
            chance.choice(by_tag[tag]) if tag in _SWAPPED_TAGS and chance.random() < _WORD_SWAP else word
            for word, tag in sentence
            if chance.random() > _WORD_LOSS
        ]
        text = "".join(words).strip()
        return text.lower().rstrip(".?!") if chance.random() < _CARELESS else text

    yield from (varied(asking if chance.random() < _ASKING else telling) for _ in range(_VARIED))
    for _ in range(_JOINED):
        parts = [*map(text_of, chance.sample(telling, chance.randint(1, 3)))]
        parts.insert(chance.choice([len(parts), chance.randint(0, len(parts))]), varied(asking))
        yield " ".join(parts)
