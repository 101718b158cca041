"""Train and score the part-of-speech tagger on a treebank in CoNLL-U."""

import gzip
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kbgraph.classifier.crf_training import CrfTrainer
from kbgraph.common.errors import InputError
from kbgraph.common.normalise import word_key
from kbgraph.linker.learning.arrays import Ints
from kbgraph.linker.learning.weights import cross_features
from kbgraph.linker.text.analysis import Tag, Tagger, tagger_features, universal_tag
from kbgraph.linker.text.english import word_hash
from kbgraph.linker.text.tokens import Tokens, tokenize
from kbgraph.linker.text.words import Is


@dataclass(frozen=True, slots=True)
class Sentence:
    """`words` holds the start, tag and lemma of each treebank word."""

    text: str
    words: list[tuple[int, Tag, str]]


def read_treebank(path: Path) -> Iterator[Sentence]:
    text, words, cursor = "", list[tuple[int, Tag, str]](), 0
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            if line.startswith("# text = "):
                if words:
                    yield Sentence(text, words)
                text, words, cursor = line.removeprefix("# text = ").rstrip(), [], 0
            elif (fields := line.split("\t"))[0].isdecimal():
                start = text.find(fields[1], cursor) if len(fields) == 10 else -1
                if start < 0:
                    raise InputError(f"{path}, line {number}: not a CoNLL-U word of the `# text` line above it.")
                words.append((start, universal_tag(fields[3]), fields[2]))
                cursor = start + len(fields[1])
    if not words:
        raise InputError(f"{path} holds no CoNLL-U sentence.")
    yield Sentence(text, words)


def _align(sentences: list[Sentence], tokens: Tokens) -> tuple[Ints, list[str | None]]:
    """Each of our tokens takes the tag of the treebank word that it starts in, and the lemma if both start as one."""
    tags, lemmas = np.zeros(len(tokens), np.intp), list[str | None]()
    for sentence, low, high in zip(sentences, tokens.text_bounds, tokens.text_bounds[1:], strict=False):
        starts = tokens.start[low:high]
        rows = np.searchsorted([start for start, _, _ in sentence.words], starts, side="right") - 1
        words = [sentence.words[row] for row in rows]
        tags[low:high] = [tag for _, tag, _ in words]
        lemmas += [lemma if start == ours else None for (start, _, lemma), ours in zip(words, starts, strict=True)]
    tags[(tokens.flags & Is.WORD) == 0] = Tag.PUNCT
    return tags, lemmas


def train_tagger(sentences: list[Sentence]) -> Tagger:
    tokens = tokenize([sentence.text for sentence in sentences])
    tags, lemmas = _align(sentences, tokens)
    chain = CrfTrainer(tokens, tagger_features(tokens), tags, len(Tag)).fit(l1=0.2, l2=0.1, iterations=80)
    votes: defaultdict[int, Counter[int]] = defaultdict(Counter)
    keys: dict[int, int] = {}
    uses = cross_features(tokens.trait("form"), tags).tolist()
    for use, key, lemma in zip(uses, tokens.trait("key").tolist(), lemmas, strict=True):
        if lemma and lemma.isalpha():
            votes[use][word_hash(word_key(lemma))] += 1
            keys[use] = key
    table = sorted((use, best) for use, vote in votes.items() if (best := vote.most_common(1)[0][0]) != keys[use])
    columns = np.array(table or [(0, 0)], np.uint64).T
    return Tagger(chain, columns[0].copy(), columns[1].copy())


def tagging_accuracy(tagger: Tagger, sentences: list[Sentence]) -> float:
    """The share of words, punctuation left out, that get the treebank's tag."""
    analysis = tagger.analyze([sentence.text for sentence in sentences])
    right = analysis.tags == _align(sentences, analysis.tokens)[0]
    return float(right[(analysis.tokens.flags & Is.WORD) > 0].mean())
