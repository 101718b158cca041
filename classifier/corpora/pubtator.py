"""Abstracts with linked mentions: PubTator, and GSC+, which has an id line, a text line and then its mentions."""

import re
from pathlib import Path

from kbgraph.classifier.corpora.corpus import Corpus, checked_mark, choose_task, example, numbered_lines
from kbgraph.classifier.corpora.examples import Mark
from kbgraph.classifier.corpora.tasks import Task
from kbgraph.common.errors import InputError

_PASSAGE = re.compile(r"([^|\t]+)\|([ta])\|(.*)")
_MENTION = re.compile(r"([^\t]+)\t(\d{1,9})\t(\d{1,9})\t([^\t]*)\t([^\t]*)(?:\t([^\t]*).*)?")
_RELATION = re.compile(r"[^\t]+\t[A-Za-z_]+\t[^\t]+\t[^\t]+(\t[^\t]*)?")
_GSC_MENTION = re.compile(r"(\d{1,9})\t(\d{1,9})\t([^\t]*)\t([^\t]+)\s*")


def _ids(written: str) -> tuple[str, ...]:
    """PubTator writes MeSH ids bare, and -1 for none."""
    ids = [id_ for id_ in re.split(r"[|+,;\s]+", written) if id_.strip("-") not in ("", "1")]
    return tuple(f"MESH:{id_}" if re.fullmatch(r"[CD]\d{6}(\d{3})?", id_) else id_ for id_ in ids)


def recognises(path: Path) -> bool:
    first = next((line for _, line in numbered_lines(path) if line.strip()), "")
    return bool(_PASSAGE.fullmatch(first)) or first.strip().isdecimal()


def read(path: Path, task: Task | None) -> Corpus:
    texts: dict[str, str] = {}
    marks: dict[str, list[Mark]] = {}
    id_, text_is_next = "", False
    for place, line in numbered_lines(path):
        if text_is_next:
            texts[id_], marks[id_], text_is_next = line, [], False
        elif passage := _PASSAGE.fullmatch(line):
            id_ = passage[1]
            texts[id_] = f"{texts[id_]} {passage[3]}" if passage[2] == "a" and id_ in texts else passage[3]
            marks[id_] = []
        elif line.strip().isdecimal():
            id_, text_is_next = line.strip(), True
        elif (found := _GSC_MENTION.fullmatch(line)) and id_:
            mark = Mark(int(found[1]), int(found[2]), ids=_ids(found[4]))
            marks[id_].append(checked_mark(place, texts[id_], mark, found[3]))
        elif found := _MENTION.fullmatch(line):
            if found[1] not in texts:
                raise InputError(f"{place}: no `{found[1]}|t|` line stands above this mention.")
            mark = Mark(int(found[2]), int(found[3]), found[5], _ids(found[6] or ""))
            marks[found[1]].append(checked_mark(place, texts[found[1]], mark, found[4]))
        elif line.strip() and not _RELATION.fullmatch(line):
            raise InputError(f"{place}: expected a PubTator mention: id, start, end, text and type, with tabs between.")
    linked = any(mark.ids for found_marks in marks.values() for mark in found_marks)
    chosen = choose_task(path, task, Task.LINKING if linked else Task.TERMS, Task.TERMS, Task.TOPICS)
    return Corpus(path, chosen, [example(path, key, text, marks[key]) for key, text in texts.items()])
