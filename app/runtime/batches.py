"""Cuts a stream of texts into batches of bounded size."""

from collections.abc import Iterable, Iterator

from kbgraph.common.errors import InputError
from kbgraph.results import DocumentId

Text = str | tuple[DocumentId, str]
"""A text, or an id and a text."""

Batch = tuple[list[DocumentId], list[str]]

LONGEST_TEXT = 2_000_000
"""In characters: about a thousand pages."""

_BATCH_TEXTS, _BATCH_CHARACTERS = 1_000, 120_000  # larger batches are no quicker, and need more memory


def checked(text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"A text must be a string, not {type(text).__name__}.")
    if len(text) > LONGEST_TEXT:
        raise InputError(f"A text has {len(text):,} characters, and the limit is {LONGEST_TEXT:,}. Split it up.")
    return text


def batches(texts: Iterable[Text]) -> Iterator[Batch]:
    """Ids and texts. If a text is refused, or the stream fails, the texts before it are still yielded first."""
    if isinstance(texts, str):
        raise InputError("Many texts are expected here, and this is one string. Put it in a list.")
    ids: list[DocumentId] = []
    batch: list[str] = []
    size = 0
    try:
        for item in texts:
            id_, text = item if isinstance(item, tuple) and len(item) == 2 else (None, item)
            batch.append(checked(text))
            ids.append(id_)
            size += len(text)
            if size >= _BATCH_CHARACTERS or len(batch) == _BATCH_TEXTS:
                yield ids, batch
                ids, batch, size = [], [], 0
    except Exception:
        if batch:
            yield ids, batch
        raise
    if batch:
        yield ids, batch
