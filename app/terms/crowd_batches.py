"""Cuts a corpus into batches of sentences for annotators: a task page and a table for each."""

from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files
from itertools import count, islice
from pathlib import Path
from string import Template

from xxhash import xxh3_64_intdigest

from kbgraph.classifier.crowd.answers import answer_names, word_keys, words
from kbgraph.common.characters import one_line
from kbgraph.common.errors import InputError
from kbgraph.linker.text.tokens import tokenize
from kbgraph.outputs import FormatName
from kbgraph.outputs.sheets import delimited
from kbgraph.runtime.batches import Text, batches


def _sentences(texts: Iterable[Text]) -> Iterator[str]:
    """The distinct sentences. Nobody should be paid to mark "Thank you" a hundred times."""
    seen = {xxh3_64_intdigest(b"")}
    for _, batch in batches(texts):
        tokens = tokenize(batch)
        for sentence in map(one_line, tokens.strings(tokens.sentence_bounds[:-1], tokens.sentence_bounds[1:])):
            if (digest := xxh3_64_intdigest(" ".join(word_keys(sentence)).encode())) not in seen:
                seen.add(digest)
                yield sentence


def _item(sentence: str) -> str:
    parts, done = list[str](), 0
    for (start, end), name in zip(words(sentence), answer_names(sentence), strict=True):
        button = f'<button aria-pressed="false" value="{escape(name)}">{escape(sentence[start:end])}</button>'
        parts += escape(sentence[done:start]), button
        done = end
    return f"<li>{''.join(parts)}{escape(sentence[done:])}</li>"


def write_batches(texts: Iterable[Text], folder: Path, size: int = 100) -> int:
    """Writes the batches to a new or empty folder, and returns how many there are."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not an empty folder, and earlier batches may be in use. Name a new one.")
    page = Template(files("kbgraph.classifier.crowd").joinpath("task.html").read_text(encoding="utf-8"))
    sentences = _sentences(texts)
    for done in count():
        if not (batch := list(islice(sentences, size))):
            break
        name = f"batch-{done + 1:04}"
        folder.mkdir(parents=True, exist_ok=True)
        filled = page.substitute(name=name, sentences="\n".join(map(_item, batch)))
        (folder / f"{name}.html").write_text(filled, encoding="utf-8")
        rows = [("sentence", "worker", "words"), *((sentence, "", "") for sentence in batch)]
        (folder / f"{name}.csv").write_bytes("\ufeff".encode() + delimited(rows, FormatName.CSV))
    if not done:
        raise InputError("The texts hold no word, so there is nothing to mark.")
    return done
