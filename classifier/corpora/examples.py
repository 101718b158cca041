"""A labelled text, whatever file it came from."""

import re
import zlib
from dataclasses import dataclass

from kbgraph.classifier.corpora.tasks import Part

Span = tuple[int, int]

NO_MENTION = "no mention"
"""The label of words that look like a medical name and, where they stand, are none."""
UNKNOWN = "?"
"""The id of a mention whose concept the labels do not give. A mention with no id at all has no concept."""


@dataclass(frozen=True, slots=True)
class Mark:
    """A span with all that its corpus says of it. `note` is the correction of a misspelling."""

    start: int
    end: int
    label: str = ""
    ids: tuple[str, ...] = ()
    note: str = ""
    negated: bool = False
    of_another: bool = False
    hypothetical: bool = False
    name: str = ""  # the concept's name, where a corpus gives that in place of an id


@dataclass(frozen=True, slots=True)
class Example:
    """`spans` are the start and end, in code points, of its topics or of its medical terms."""

    id: str
    text: str
    spans: tuple[Span, ...]
    marks: tuple[Mark, ...] = ()
    part: Part | None = None  # where the corpus has a split of its own
    is_complete: bool = True  # every mention is marked, so a link anywhere else is wrong

    def is_in(self, part: Part) -> bool:
        """The id alone decides, so a document stays in its half when the corpus grows."""
        odd = zlib.crc32(self.id.encode(errors="replace")) % 2
        return part in (Part.ALL, self.part or (Part.HELD_OUT if odd else Part.TUNING))

    def strings(self) -> set[str]:
        return {self.text[start:end].lower() for start, end in self.spans}

    def occurrences(self) -> list[Span]:
        """The spans, and wherever else their strings stand as whole words: corpora mark one occurrence of a topic."""
        found = set(self.spans)
        for string in self.strings():
            pattern = rf"(?<!\w){re.escape(string)}(?!\w)"
            found.update(match.span() for match in re.finditer(pattern, self.text, re.IGNORECASE))
        return sorted(found)
