"""Train the term CRF."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kbgraph.classifier.corpora.examples import Example
from kbgraph.classifier.crf_training import CrfTrainer, span_labels
from kbgraph.classifier.evidence import Evidence
from kbgraph.classifier.terms.features import term_features
from kbgraph.classifier.terms.model import TermModel
from kbgraph.common.errors import InputError
from kbgraph.linker.learning.arrays import Bools, Ints
from kbgraph.linker.learning.crf import BEGIN, INSIDE, OUTSIDE
from kbgraph.linker.text.analysis import Tag
from kbgraph.linker.text.tokens import Tokens
from kbgraph.linker.text.words import Is

_RARE_FREQUENCY = 32


@dataclass(frozen=True, slots=True)
class TermRecipe:
    l1: float = 0.05
    l2: float = 4.0
    iterations: int = 60
    threshold: float = 0.37
    blind_texts: float = 0.2
    blind_words: float = 0.15


DEFAULT = TermRecipe()


def term_labels(tokens: Tokens, examples: Sequence[Example]) -> Ints:
    """Where terms overlap, the longest is kept."""
    spans = [tokens.span(text, start, end) for text, example in enumerate(examples) for start, end in example.spans]
    return span_labels(tokens, sorted(spans, key=lambda span: span[0] - span[1]))


def _without_stop_words(labels: Ints, evidence: Evidence) -> Ints:
    """As in the paper, but for those inside a name. A model that learns them runs on through whole clauses."""
    stop = evidence.analysis.tagged(Tag.ADP, Tag.DET, Tag.PRON, Tag.AUX, Tag.CCONJ, Tag.SCONJ, Tag.PART)
    kept = np.where(stop & (evidence.entity < 0), OUTSIDE, labels)
    return np.where((kept == INSIDE) & (evidence.tokens.shifted(kept, -1) == OUTSIDE), BEGIN, kept)


def _partly_blind(evidence: Evidence, text_share: float, word_share: float) -> Evidence:
    """Hides the links of some texts, and all that is known of some rare words but their spelling.

    The model must find terms that the user's knowledge bases lack, and new drugs that no list has, by their context.
    """
    rng, tokens = np.random.default_rng(0), evidence.tokens
    traits, english = tokens.words.traits.copy(), tokens.words.english.copy()
    strange = (english["frequency"] < _RARE_FREQUENCY) & ((traits["flags"] & Is.LETTERS) > 0)
    strange &= rng.random(len(strange)) < word_share
    english[strange], traits["key"][strange] = 0, ~traits["key"][strange]
    hidden = np.isin(evidence.entity, evidence.entity[strange[tokens.word]])
    hidden |= (rng.random(len(tokens.texts)) < text_share)[tokens.text]
    tokens = replace(tokens, words=replace(tokens.words, traits=traits, english=english))
    analysis = replace(evidence.analysis, tokens=tokens)
    return replace(
        evidence, analysis=analysis, entity=np.where(hidden, -1, evidence.entity), place=evidence.place * ~hidden
    )


class TermTrainer:
    """Fits models on any part of one linked corpus."""

    def __init__(self, evidence: Evidence, examples: Sequence[Example], recipe: TermRecipe = DEFAULT) -> None:
        self._tokens, self._recipe = evidence.tokens, recipe
        self._labels = _without_stop_words(term_labels(evidence.tokens, examples), evidence)
        features = term_features(_partly_blind(evidence, recipe.blind_texts, recipe.blind_words))
        self._crf = CrfTrainer(evidence.tokens, features, self._labels, 3)

    def fit(self, texts: Bools | None = None) -> TermModel:
        """Fit on the chosen texts, or on all."""
        tokens, recipe = self._tokens, self._recipe
        words = ((tokens.flags & Is.WORD) > 0) & (True if texts is None else texts[tokens.text])
        if len(np.unique(self._labels[words] > 0)) < 2:
            raise InputError("The corpus has one class only: it needs both medical terms and other words.")
        return TermModel(
            self._crf.fit(texts, l1=recipe.l1, l2=recipe.l2, iterations=recipe.iterations), recipe.threshold
        )
