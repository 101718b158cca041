"""Whether a text denies a mention, only supposes it, or tells it of someone other than the writer."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np

from kbgraph.common.vocabulary import ENTITY_TYPES
from kbgraph.linker.entities import Entities
from kbgraph.linker.learning.arrays import (
    Bools,
    Hashes,
    Ints,
    Matrix,
    expand_ranges,
    group_ids,
    prefix_sums,
    run_starts,
)
from kbgraph.linker.learning.model_file import Arrays, read_model
from kbgraph.linker.learning.network import SequenceNetwork
from kbgraph.linker.learning.weights import cross_features
from kbgraph.linker.mentions.batch import TextBatch
from kbgraph.linker.text.context import NEW_LINE, TRAITS, Inputs, mention_types
from kbgraph.linker.text.english import word_hashes
from kbgraph.linker.text.words import Is

SHIPPED_ASSERTIONS = Path(__file__).parent / "models" / "assertions.npz"

_TYPE_KEYS = word_hashes(f"<{type_}>" for type_ in ENTITY_TYPES)
_TYPE_ROWS: dict[str | None, int] = {type_: row for row, type_ in enumerate(ENTITY_TYPES)}
_FEATURES = TRAITS + 52  # cue words have vectors of their own, and the rough meaning of the others is enough
_STEPS = 1_000  # log odds are summed in whole thousandths, so that no sum depends on the batch

# A person keeps a condition all through a text, and what is reported once is no longer supposed. A denial, however,
# is about one place in the text. These are the shares of a word's log odds that come from its other occurrences.
_SHARED = np.array([0.0, 0.5, 0.5])


@dataclass(frozen=True, slots=True)
class Assertions:
    """For each token, the log odds in thousandths that a mention there is negated, hypothetical, and another's."""

    log_odds: Ints

    def of(self, first: Ints) -> tuple[Bools, Bools, Bools]:
        """Whether the mention at each token is negated, hypothetical, and another's. None is both the first two."""
        negated, hypothetical, of_another = self.log_odds[first].T
        is_negated = (negated > 0) & (negated >= hypothetical)
        return is_negated, (hypothetical > 0) & ~is_negated, of_another > 0


class AssertionModel(Protocol):
    def __call__(self, batch: TextBatch, entities: Entities) -> Assertions: ...


def masked_inputs(inputs: Inputs, types: Ints) -> tuple[Matrix, Hashes, Ints, Ints, Ints]:
    """The arguments of a network that sees only the type of each mention, and each token's row of output.

    `types` is -1 outside any mention. Such a network learns constructions and not diseases, and the "can't" of
    "can't sleep" is hidden from it.
    """
    features = np.zeros((len(ENTITY_TYPES) + len(inputs.features), _FEATURES), np.float32)
    features[len(ENTITY_TYPES) :] = inputs.features[:, :_FEATURES]
    is_read = (types < 0) | run_starts(types) | (inputs.features[inputs.rows, NEW_LINE] > 0)
    is_read[inputs.windows[:-1]] = True
    rows, places = np.where(types >= 0, types, inputs.rows + len(ENTITY_TYPES)), prefix_sums(is_read)
    return features, np.concatenate([_TYPE_KEYS, inputs.keys]), rows[is_read], places[inputs.windows], places[1:] - 1


class LearnedAssertions:
    """A small LSTM of its own, whose output is pooled over the mentions of the same word in a text."""

    def __init__(self, arrays: Arrays) -> None:
        self._network = SequenceNetwork(arrays)

    def __call__(self, batch: TextBatch, entities: Entities) -> Assertions:
        context, tokens = batch.context, batch.tokens
        types = mention_types(context)
        # The letters of "HER2" are no pronoun.
        in_code = batch.words.first[~batch.closes & ((batch.flags & Is.LETTERS) > 0)]
        types[in_code] = np.where(types[in_code] < 0, _TYPE_ROWS["other"], types[in_code])
        positions, entity = expand_ranges(entities.first, entities.stop)
        types[positions] = np.array([_TYPE_ROWS[links[0].concept.type] for links in entities.links], np.intp)[entity]
        features, keys, read, windows, places = masked_inputs(context.inputs, types)
        log_odds = np.rint(self._network.outputs(features, keys, read, windows) * _STEPS).astype(np.intp)[places]
        rows = (types >= 0).nonzero()[0]
        words = cross_features(context.inputs.keys[context.inputs.rows[rows]], tokens.text[rows])
        word = group_ids(words)
        counts = np.bincount(word)
        sums = np.zeros((len(counts), 3), np.intp)
        np.add.at(sums, word, log_odds[rows])
        log_odds[rows] = np.rint((1 - _SHARED) * log_odds[rows] + _SHARED * (sums / counts[:, None])[word])
        return Assertions(log_odds)


@cache
def shipped_assertion_model() -> LearnedAssertions:
    return LearnedAssertions(read_model(SHIPPED_ASSERTIONS, "assertions")[1])
