import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kbgraph.linker.text.context import shipped_context_model
from kbgraph.linker.text.tokens import tokenize

WORDS = "I have no chest pain but my MS is worse on Zoloft 50 mg , . ? \n 頭痛 xqzv".split(" ")
TEXTS = st.lists(st.sampled_from(WORDS), max_size=40).map(" ".join)


def outputs(texts):
    context = shipped_context_model().read(tokenize(texts), {})
    return np.column_stack([context.begins, context.ends, context.types])


@given(st.lists(TEXTS, min_size=2, max_size=20))
def test_texts_that_are_read_side_by_side_get_exactly_what_they_get_alone(texts):
    assert np.array_equal(outputs(texts), np.concatenate([outputs([text]) for text in texts]))
