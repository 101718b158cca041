"""The model-labelled stand-off labels in `labels/`, joined to the public texts that they are about."""

import csv
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from kbgraph.classifier.corpora.corpus import Corpus, example
from kbgraph.classifier.corpora.examples import Mark
from kbgraph.classifier.corpora.tasks import Task

LABELS = Path(__file__).parents[1] / "labels"

_FILES = {Task.TOPICS: "topics", Task.TERMS: "terms", Task.LINKING: "mentions", Task.CONTEXT: "mentions"}


def flagged(start: int, end: int, flags: str, ids: tuple[str, ...] = (), name: str = "") -> Mark:
    """A mark with the flags n (negated), h (hypothetical) and o (someone else's)."""
    return Mark(start, end, "", ids, "", "n" in flags, "o" in flags, "h" in flags, name)


def model_labelled(path: Path, task: Task, corpus: str, texts: Mapping[str, str]) -> Corpus:
    """Those of a corpus's texts, given by id, that have labels for the task."""
    marks: dict[str, list[Mark]] = defaultdict(list)
    with (LABELS / f"{_FILES[task]}.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if row["corpus"] == corpus:
                own, ids = marks[row["id"]], tuple(row.get("concept", "").split())
                own += [flagged(int(row["start"]), int(row["end"]), row.get("flags", ""), ids)] if row["start"] else []
    examples = [
        example(f"{path}, question {id_}", id_, text, marks[id_]) for id_, text in texts.items() if id_ in marks
    ]
    return Corpus(path, task, examples, model_labelled=True)
