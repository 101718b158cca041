"""Results as a folder in brat's standoff format: a .txt and an .ann for each text."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path

from kbgraph.common.characters import encodable, one_line
from kbgraph.common.vocabulary import ENTITY_TYPES
from kbgraph.outputs import json_line
from kbgraph.results import Document, Entity, Result, Term

_LINE = re.compile(r"\S(?:[^\n\r\t\v\f\x1c-\x1e\x85\u2028\u2029]*\S)?")
_UNSAFE = re.compile(r"[^A-Za-z0-9_-]+")
_DEVICES = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)[0-9]")
_CONFIGURATION = "\n".join(
    [
        "[entities]",
        *ENTITY_TYPES,
        "term",
        "[relations]",
        "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>",
        "[events]",
        "[attributes]",
        *(f"{name}\tArg:<ENTITY>" for name in ("Topic", "Negated", "Hypothetical", "OtherExperiencer")),
        "",
    ]
)


def _span(number: int, label: str, span: Entity | Term) -> str:
    """An annotation is one line, so a mention that runs over a line end is written in fragments."""
    parts = list(_LINE.finditer(span.text))
    offsets = ";".join(f"{span.start + part.start()} {span.start + part.end()}" for part in parts)
    return f"T{number}\t{label} {offsets}\t{' '.join(part[0] for part in parts)}\n"


def _annotations(result: Result) -> Iterator[str]:
    if not isinstance(result, Document):
        yield from (_span(number, "term", term) for number, term in enumerate(result.terms, 1))
        return
    attributes, references = count(1), count(1)
    for number, entity in enumerate(result.entities, 1):
        yield _span(number, entity.type, entity)
        flags = {
            "Topic": entity.topic,
            "Negated": entity.negated,
            "Hypothetical": entity.hypothetical,
            "OtherExperiencer": entity.experiencer == "other",
        }
        yield from (f"A{next(attributes)}\t{name} T{number}\n" for name, holds in flags.items() if holds)
        for concept in entity.concepts:
            yield f"N{next(references)}\tReference T{number} {'_'.join(concept.id.split())}\t{one_line(concept.name)}\n"


def encode(results: Sequence[Result]) -> bytes:
    return json_line([(str(result.id), result.text, "".join(_annotations(result))) for result in results])


def _stem(id_: str) -> str:
    """An id may be any string, and must not lead out of the folder."""
    stem = _UNSAFE.sub("_", id_.removesuffix(".txt"))[-100:].strip("_-") or "text"
    return stem + "_" if _DEVICES.fullmatch(stem) else stem


def write_folder(chunks: Iterable[bytes], folder: Path | None) -> None:
    """Texts whose ids give one file name are told apart by their position."""
    assert folder
    folder.mkdir()
    (folder / "annotation.conf").write_text(_CONFIGURATION, encoding="utf-8")
    documents = (document for chunk in chunks for document in json.loads(chunk))
    for position, (id_, text, annotations) in enumerate(documents, 1):
        stem = _stem(id_)
        if (folder / f"{stem}.txt").exists():
            stem += f"~{position}"
        (folder / f"{stem}.txt").write_bytes(encodable(text).encode())
        (folder / f"{stem}.ann").write_bytes(encodable(annotations).encode())


def is_own_folder(folder: Path) -> bool:
    """Whether `write_folder` made this folder."""
    configuration = folder / "annotation.conf"
    return configuration.is_file() and b"OtherExperiencer\tArg:<ENTITY>" in configuration.read_bytes()


def may_replace(folder: Path) -> bool:
    """Whether a folder is empty, or holds an earlier result and nothing else."""
    names = {path.name for path in folder.iterdir()}
    written = {name[:-4] + suffix for name in names if name.endswith(".ann") for suffix in (".ann", ".txt")}
    return not names or names == written | {"annotation.conf"}
