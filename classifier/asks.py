"""A small convolutional network finds the sentences that ask something, and says what the text asks."""

from functools import cache
from pathlib import Path

import numpy as np

from kbgraph.common.vocabulary import QUESTION_TYPES
from kbgraph.linker.learning.arrays import Floats, Matrix, find
from kbgraph.linker.learning.model_file import Arrays, read_model
from kbgraph.linker.text.context import Context, mention_types
from kbgraph.linker.text.tokens import Tokens
from kbgraph.linker.text.words import Is

SHIPPED_ASKS = Path(__file__).parent / "models" / "asks.npz"

OFFSETS = (-1, 0, 1)
"""The words that the convolution sees from each token."""

BACKGROUND_WEIGHT = 0.5
"""How much a sentence counts if it does not ask. A subject line or a history is weak evidence of the type."""

REQUEST_THRESHOLD = 0.6
"""The probability from which a sentence asks. It is over a half, as one wrong sentence makes a post a question."""

VALUE_STEPS, WEIGHT_STEPS = 32, 256
"""Values and weights are whole numbers of such steps, so sums are exact, and a text's are the same in any batch."""

_EXTRA_THRESHOLD = 0.3  # the probability from which a type other than the likeliest is given too


class AsksModel:
    """Each filter's greatest value in a sentence, or in a text, goes to a classifier with one hidden layer.

    Its first label is that nothing is asked, with or without a question mark. The others are `QUESTION_TYPES`.
    """

    def __init__(self, arrays: Arrays) -> None:
        self._tuned_keys = arrays["tuned_keys"]
        self._parts: dict[str, Matrix] = {
            name: np.divide(one, WEIGHT_STEPS if name.endswith("weight") else 1, dtype=np.float32)
            for name, one in arrays.items()
            if one.dtype == np.int16
        }

    def _layer(self, name: str, values: Matrix) -> Matrix:
        sums = values @ self._parts[f"{name}_weight"]
        np.rint(sums, out=sums)
        sums += self._parts[f"{name}_bias"]
        return sums

    def _sentences(self, tokens: Tokens, context: Context) -> Matrix:
        """Each filter's greatest value in each sentence. The products are taken once for each distinct word."""
        inputs, steps = context.inputs, tokens.by_sentence.lockstep
        # Row 0 of the tuned vectors stands for all the words that have none.
        tuned, known = find(self._tuned_keys, inputs.keys)
        words = self._layer("word", inputs.features * VALUE_STEPS) + self._parts["tuned"].take(tuned * known, axis=0)
        words = np.concatenate([self._parts["edge"], words])
        filters = self._parts["types"].astype(np.int16).take(mention_types(context)[steps.order] + 1, axis=0)
        for offset in OFFSETS:
            rows = tokens.by_sentence.shifted(inputs.rows + 1, offset) if offset else inputs.rows + 1
            filters += self._layer(f"window{offset}", words).astype(np.int16).take(rows[steps.order], axis=0)
        for before, here in reversed(steps.moves):
            np.maximum(filters[before], filters[here], out=filters[before])
        return np.maximum(filters.take(steps.place[tokens.sentence_bounds[:-1]], axis=0), 0, dtype=np.float32)

    def _probabilities(self, pooled: Matrix) -> Floats:
        log_odds = self._layer("output", np.maximum(self._layer("hidden", pooled), 0)).astype(np.float64)
        weights = np.exp((log_odds - log_odds.max(axis=1, keepdims=True)) / VALUE_STEPS)
        return weights / weights.cumsum(axis=1)[:, -1:]

    def classify(self, tokens: Tokens, context: Context) -> list[tuple[str, ...]]:
        """What each text asks, likeliest first. A text in which no sentence asks anything has no type."""
        types: list[tuple[str, ...]] = [()] * len(tokens.texts)
        if not len(tokens):
            return types
        starts = tokens.sentence_bounds[:-1]
        firsts = tokens.by_text.opens[starts].nonzero()[0]
        sentences = self._sentences(tokens, context)
        alone = self._probabilities(sentences)
        asking = alone[:, :1] <= 1 - REQUEST_THRESHOLD
        pooled = np.maximum.reduceat(np.where(asking, sentences, sentences * BACKGROUND_WEIGHT), firsts)
        whole = self._probabilities(pooled)[:, 1:]
        # Several questions hide each other in the whole text, so each is also read alone.
        chosen = (whole >= _EXTRA_THRESHOLD) | np.logical_or.reduceat(asking & (alone[:, 1:] > 0.5), firsts)
        chosen[np.arange(len(firsts)), whole.argmax(axis=1)] = True
        # A question mark alone, or after words of another script, says nothing of the type.
        has_vector = np.logical_or.reduce(context.inputs.vectors, axis=1)[context.inputs.rows]
        is_read = has_vector & ((tokens.flags & Is.LETTERS) > 0)
        has_type = np.logical_or.reduceat(asking[:, 0], firsts) & np.logical_or.reduceat(is_read, starts[firsts])
        counts = chosen.sum(axis=1) * has_type
        order = np.where(chosen, -whole, np.inf).argsort(axis=1, kind="stable")
        for text, best, count in zip(
            tokens.text[starts[firsts]].tolist(), order.tolist(), counts.tolist(), strict=True
        ):
            types[text] = tuple([QUESTION_TYPES[label] for label in best[:count]])
        return types


@cache
def shipped_asks_model() -> AsksModel:
    return AsksModel(read_model(SHIPPED_ASKS, "asks")[1])
