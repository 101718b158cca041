"""Reads the OBO flat file format, a stanza at a time."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t", "W": " "}
_PLAIN = re.compile(r"(?:[^\\!]|\\.)*+")
_MODIFIERS = re.compile(r"(?<=\s)\{[^{}=]*=[^{}]*\}$")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"')
_SYNONYM = re.compile(_QUOTED.pattern + r"\s*(EXACT|BROAD|NARROW|RELATED)?\s*([^\s\[{!]*)")
# Version 1.0 of the format has a tag for each scope, and later versions still allow them.
_SYNONYM_TAGS = {
    "synonym": "RELATED",
    "exact_synonym": "EXACT",
    "broad_synonym": "BROAD",
    "narrow_synonym": "NARROW",
    "related_synonym": "RELATED",
}


@dataclass(frozen=True, slots=True)
class Synonym:
    """`scope` is EXACT, BROAD, NARROW or RELATED; `type` is the ontology's own, such as "layperson", or empty."""

    text: str
    scope: str
    type: str


@dataclass(frozen=True, slots=True)
class Stanza:
    """`kind` is "Term", "Typedef" or "Instance", and empty for the header. `tags` holds values as written."""

    kind: str
    tags: dict[str, list[str]]

    def values(self, tag: str) -> list[str]:
        """A tag's values, unescaped, without their trailing modifiers and comments."""
        return [_plain(value) for value in self.tags.get(tag, ())]

    def value(self, tag: str) -> str:
        """A tag's first value, or the empty string."""
        return _plain(self.tags[tag][0]) if tag in self.tags else ""

    def ids(self, tag: str) -> list[str]:
        """The id that starts each value of a tag such as `is_a` or `xref`."""
        return [value.split()[0] for value in self.values(tag) if value]

    def synonyms(self) -> list[Synonym]:
        """The synonyms. One that states no scope is RELATED, as the format says."""
        return [
            Synonym(_unescape(match[1]), match[2] or scope, match[3])
            for tag, scope in _SYNONYM_TAGS.items()
            for value in self.tags.get(tag, ())
            if (match := _SYNONYM.match(value))
        ]

    def definitions(self) -> list[str]:
        """The text of each `def` tag, unescaped and without its references."""
        return [_unescape(match[1]) for value in self.tags.get("def", ()) if (match := _QUOTED.match(value))]

    @property
    def obsolete(self) -> bool:
        return self.value("is_obsolete") == "true"


def read_stanzas(lines: Iterable[str]) -> Iterator[Stanza]:
    """The header, then each stanza."""
    stanza = Stanza("", {})
    for line in _logical_lines(lines):
        if line.startswith("["):
            yield stanza
            stanza = Stanza(line[1:].partition("]")[0], {})
        elif ":" in line and not line.startswith("!"):
            tag, _, value = line.partition(":")
            stanza.tags.setdefault(tag.rstrip(), []).append(value.lstrip())
    yield stanza


def _logical_lines(lines: Iterable[str]) -> Iterator[str]:
    """The lines, stripped. One that ends in an unescaped backslash goes on in the next, unless it is a comment."""
    held = ""
    for line in lines:
        line = held + line.rstrip("\r\n")
        if line.endswith("\\") and _PLAIN.fullmatch(line[:-1]):
            held = line[:-1]
        else:
            held = ""
            yield line.strip()
    yield held.strip()


def _plain(value: str) -> str:
    uncommented = _PLAIN.match(value)
    return _unescape(_MODIFIERS.sub("", uncommented[0].rstrip() if uncommented else value).rstrip())


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: _ESCAPED.get(match[1], match[1]), text) if "\\" in text else text
