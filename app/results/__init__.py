"""What linking returns, and how a result shows itself in a notebook or a DataFrame."""

from kbgraph.results.documents import Document, DocumentId, Result, TaggedText, to_dataframe
from kbgraph.results.entities import Entity, LinkedConcept, MatchExplanation, Related, Rival, Term

__all__ = [
    "Document",
    "DocumentId",
    "Entity",
    "LinkedConcept",
    "MatchExplanation",
    "Related",
    "Result",
    "Rival",
    "TaggedText",
    "Term",
    "to_dataframe",
]
