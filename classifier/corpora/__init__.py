"""Reads labelled corpora. Every format becomes `Example`s."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

from kbgraph.classifier.corpora import brat, conll, json_lines, nlm, pubtator
from kbgraph.classifier.corpora.corpus import Corpus, example
from kbgraph.classifier.corpora.tasks import Task
from kbgraph.common.errors import InputError
from kbgraph.common.walking import folder_files

__all__ = ["Corpus", "read_corpus"]

Reader = Callable[[Path, Task | None], Corpus]


def _plain_text(path: Path, task: Task | None) -> Corpus:
    """Three formats go by .txt and .tsv."""
    if path.with_suffix(".ann").exists():
        return brat.read(path, task)
    return (pubtator.read if pubtator.recognises(path) else conll.read)(path, task)


_READERS: dict[str, Reader] = {
    ".xml": nlm.read_gard,
    ".csv": nlm.read_table,
    ".ann": brat.read,
    **dict.fromkeys((".jsonl", ".ndjson"), json_lines.read),
    **dict.fromkeys((".conll", ".iob", ".bio"), conll.read),
    **dict.fromkeys((".txt", ".tsv", ".pubtator"), _plain_text),
}
_MOST_CUTTING = 0.25
"""The share of spans that may cut through a word. With shifted offsets, nearly all do."""
_FORMATS = "Give JSONL, brat, CoNLL, PubTator, GARD's XML or one of NLM's CSV files."


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"There is no corpus at {path}. Check the path.")
    found = sorted(map(Path, folder_files(path))) if path.is_dir() else [path]
    readable = [file for file in found if file.suffix.lower() in _READERS]
    return [file for file in readable if file.suffix == ".ann"] or readable


def _with_labels(corpus: Corpus, labels: Collection[str]) -> Corpus:
    wanted = {label.lower() for label in labels}
    present = {mark.label.lower() for one in corpus.examples for mark in one.marks} - {""}
    if not present:
        return corpus
    if not wanted & present:
        known = ", ".join(sorted(present)[:20])
        raise InputError(f"{corpus.path} has no label {' or '.join(labels)}. Its labels are {known}.")
    kept = [
        example(corpus.path, one.id, one.text, [mark for mark in one.marks if mark.label.lower() in wanted])
        for one in corpus.examples
    ]
    return replace(corpus, examples=kept)


def _check_alignment(corpus: Corpus) -> None:
    """A few spans cut a word where a writer left out a space. When many do, the offsets are shifted."""
    spans = [(number, one.text, span) for number, one in enumerate(corpus.examples, 1) for span in one.spans]
    cutting = [
        (number, span)
        for number, text, span in spans
        if any(re.fullmatch(r"\w\w", text[at - 1 : at + 1]) for at in span)
    ]
    if len(cutting) > _MOST_CUTTING * len(spans):
        number, (start, end) = cutting[0]
        raise InputError(
            f"{corpus.path}: {len(cutting):,} of {len(spans):,} spans cut through a word, as {start} to {end} "
            f"does in text number {number}. Offsets must count code points from 0, and leave out the end."
        )


def read_corpus(path: Path, task: Task | None = None, labels: Collection[str] | None = None) -> Corpus:
    """A file, or the files of a folder. Without a `task`, the format decides. `labels` keeps only such spans."""
    files = _files(path)
    if files and files[0].suffix == ".ann":
        parts = brat.read_all(files, task)
    else:
        parts = [_READERS[file.suffix.lower()](file, task) for file in files]
    examples = [one for part in parts for one in part.examples]
    if not examples:
        raise InputError(f"{path} holds no labelled text. {_FORMATS}")
    # A brat file with no span cannot tell what its folder is for.
    tasks = {part.task for part in parts if any(one.marks for one in part.examples)} or {parts[0].task}
    if len(tasks) > 1:
        raise InputError(f"{path} holds labels for {' and '.join(sorted(tasks))}. Choose one with --task.")
    corpus = Corpus(path, tasks.pop(), examples, any(part.model_labelled for part in parts))
    _check_alignment(corpus)
    return _with_labels(corpus, labels) if labels else corpus
