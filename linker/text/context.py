"""The context model: a bidirectional LSTM reads each text, and marks its mentions and their types."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Final

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from kbgraph.common.vocabulary import ENTITY_TYPES
from kbgraph.linker.learning.arrays import Floats, Hashes, Ints, Matrix, appended, run_starts, sigmoid
from kbgraph.linker.learning.model_file import Arrays, read_model
from kbgraph.linker.learning.network import SequenceNetwork
from kbgraph.linker.text import english
from kbgraph.linker.text.english import Listed, word_hashes
from kbgraph.linker.text.other_uses import OtherUses
from kbgraph.linker.text.tokens import Tokens
from kbgraph.linker.text.vectors import WordVectors, normalised
from kbgraph.linker.text.words import Is

SHIPPED_CONTEXT = Path(__file__).parents[1] / "models" / "context.npz"

MENTION_THRESHOLD = 0.5
"""The probability from which words with no concept are taken for a mention."""

NEW_LINE, TRAITS = 11, 12
"""Columns of a word's features: whether it starts a line, and the first of its vector, which says most at its start."""

_WINDOW = 512  # tokens; the LSTM starts afresh at the first sentence after this many, as it was trained on no more
_SHAPES = np.array([Is.LETTERS, Is.NUMBER, Is.LOWER, Is.CAPITALS, Is.INFLECTED], np.uint64)
_LISTINGS = np.array([Listed.SPELLED, Listed.EVERYDAY, Listed.ACRONYM, Listed.PROPER])


class Output:
    """The columns of the network's output for a token."""

    BEGINS: Final = 0
    ENDS: Final = 1
    TYPES: Final = slice(2, 3 + len(ENTITY_TYPES))  # outside any mention, and then each entity type
    WIDTH: Final = 3 + len(ENTITY_TYPES)


@dataclass(frozen=True, slots=True)
class Inputs:
    """What the network is given. `rows` has each token's row in the next three."""

    rows: Ints
    keys: Hashes
    vectors: Matrix  # in the context space, and not normalised
    features: Matrix
    windows: Ints  # the bounds of each text, or of a long one's runs of whole sentences


@dataclass(frozen=True, slots=True)
class Context:
    """What the network made of a batch. The arrays have a row for each token."""

    model: "ContextModel"
    inputs: Inputs
    begins: Floats  # the probability that a mention begins here
    ends: Floats
    types: NDArray[np.float32]  # that the token is in a mention of each entity type
    inside: Floats  # that it is in a mention of any


def mention_types(context: Context) -> Ints:
    """For each token, the type of the mention that it is likely in, as its place in `ENTITY_TYPES`; or else -1."""
    return np.where(context.inside >= MENTION_THRESHOLD, context.types.argmax(axis=1), -1)


def network_inputs(tokens: Tokens, corrections: Mapping[int, str], vectors: WordVectors) -> Inputs:
    """There is a row for each distinct word, and one more for each token that is respelled or starts a line."""
    special = np.array(sorted({*corrections, *tokens.new_line.nonzero()[0].tolist()}), np.intp)
    words, rows = tokens.words, tokens.word.copy()
    rows[special] = np.arange(len(words.keys), len(words.keys) + len(special))
    word = np.concatenate([np.arange(len(words.keys)), tokens.word[special]])
    extra = [corrections.get(token) or words.keys[tokens.word[token]] for token in special.tolist()]
    extra_keys, context = word_hashes(extra), vectors.context([*words.keys, *extra])
    entries = np.concatenate([words.english, english.entries(extra_keys)])
    features = np.zeros((len(word), TRAITS + context.shape[1]), np.float32)
    features[:, :5] = (words.traits["flags"].take(word)[:, None] & _SHAPES) > 0
    features[:, 5:9] = (entries["listed"][:, None] & _LISTINGS) > 0
    features[:, 9] = entries["frequency"] / 32
    features[:, 10] = np.minimum(words.traits["length"].take(word), 8) / 8
    features[len(words.keys) :, NEW_LINE] = tokens.new_line[special]
    np.divide(normalised(context), 32, out=features[:, TRAITS:])
    return Inputs(rows, np.concatenate([words.traits["key"], extra_keys]), context, features, _windows(tokens))


def _windows(tokens: Tokens) -> Ints:
    starts = tokens.sentence_bounds[:-1]
    text_first = tokens.by_text.first[starts]
    return appended(starts[run_starts(text_first + (starts - text_first) // _WINDOW)], len(tokens))


class ContextModel:
    """`arrays` also holds the sense inventory and the described concepts, which share the word vectors."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays, self.vectors = arrays, WordVectors(arrays)
        self.fingerprint = xxh3_64_hexdigest(arrays["meaning_vectors"][::16].tobytes())[:8]
        self._network, self.other_uses = SequenceNetwork(arrays), OtherUses(arrays)

    def read(self, tokens: Tokens, corrections: Mapping[int, str]) -> Context:
        """`corrections` gives the key that a misspelled token is read as."""
        inputs = network_inputs(tokens, corrections, self.vectors)
        outputs = self._network.outputs(inputs.features, inputs.keys, inputs.rows, inputs.windows).T.copy()
        types = np.exp(outputs[Output.TYPES].clip(-30, 30))
        # A cumulative sum fixes the order of additions, even for a lone token.
        types /= types.cumsum(axis=0)[-1]
        begins, ends = sigmoid(outputs[[Output.BEGINS, Output.ENDS]]).astype(np.float64)
        # A word of another script has no vector, and the network nothing to go by.
        inside = (1 - types[0].astype(np.float64)) * np.logical_or.reduce(inputs.vectors, axis=1)[inputs.rows]
        return Context(self, inputs, begins, ends, types[1:].T, inside)


@cache
def shipped_context_model() -> ContextModel:
    return ContextModel(read_model(SHIPPED_CONTEXT, "context")[1])
