"""What a corpus can be used for, and which of its documents count."""

from enum import StrEnum


class Task(StrEnum):
    """Models are trained for the first two. The others measure the linker."""

    TOPICS = "topics"
    TERMS = "terms"
    LINKING = "linking"
    SPELLING = "spelling"
    CONTEXT = "context"


class Part(StrEnum):
    """Half of each corpus may be studied to improve the system, and the other half is only scored."""

    ALL = "all"
    TUNING = "tuning"
    HELD_OUT = "held-out"
