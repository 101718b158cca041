"""Reads the OBO flat file format, a stanza at a time."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t", "W": " "}
_PLAIN = re.compile(r"(?:[^\\!]|\\.)*+")
_MODIFIERS = re.compile(r"(?<=\s)\{[^{}=]*=[^{}]*\}$")
_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*(EXACT|BROAD|NARROW|RELATED)?\s*([^\s\[{!]*)')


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
        """The `synonym` tags. One that states no scope is RELATED, as the format says."""
        matches = filter(None, map(_SYNONYM.match, self.tags.get("synonym", ())))
        return [Synonym(_unescape(match[1]), match[2] or "RELATED", match[3]) for match in matches]

    @property
    def obsolete(self) -> bool:
        return self.value("is_obsolete") == "true"


def read_stanzas(lines: Iterable[str]) -> Iterator[Stanza]:
    """The header, then each stanza."""
    stanza = Stanza("", {})
    for line in map(str.strip, lines):
        if line.startswith("["):
            yield stanza
            stanza = Stanza(line[1:].partition("]")[0], {})
        elif ":" in line and not line.startswith("!"):
            tag, _, value = line.partition(":")
            stanza.tags.setdefault(tag.rstrip(), []).append(value.lstrip())
    yield stanza


def _plain(value: str) -> str:
    uncommented = _PLAIN.match(value)
    return _unescape(_MODIFIERS.sub("", uncommented[0].rstrip() if uncommented else value).rstrip())


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: _ESCAPED.get(match[1], match[1]), text) if "\\" in text else text
