"""Link consumer health questions to concepts in Neo4j, and find their topics.

with kbgraph.connect() as kb:
    print(kb.link("Is asthma inherited?").topics)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kbgraph.common.errors import DownloadError, InputError, KbgraphError, ModelError, ServerError
from kbgraph.connecting import connect
from kbgraph.results import Document, Entity, LinkedConcept, TaggedText, Term, to_dataframe

if TYPE_CHECKING:
    from kbgraph.api import Connection

__all__ = [
    "Connection",
    "Document",
    "DownloadError",
    "Entity",
    "InputError",
    "KbgraphError",
    "LinkedConcept",
    "ModelError",
    "ServerError",
    "TaggedText",
    "Term",
    "connect",
    "to_dataframe",
]


def __getattr__(name: str) -> Any:
    # NumPy and the driver take a while to import, and `kbgraph --help` needs neither.
    if name == "Connection":
        return import_module("kbgraph.api").Connection
    raise AttributeError(f"module 'kbgraph' has no attribute {name!r}")
