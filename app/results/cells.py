"""An entity or a term as a row of a flat table."""

from kbgraph.results.entities import Entity, Term

Cell = str | int | float | bool | None
Row = tuple[Cell, ...]

# The prefix is part of an ontology's ids, as in "HP:0002099". The other vocabularies' codes stand alone.
_ONTOLOGIES = ("MONDO", "DOID", "HP", "HGNC")
_VOCABULARIES = (
    "MESH",
    "UMLS",
    "SNOMEDCT",
    "RXNORM",
    "ICD10CM",
    "ICD10",
    "ICD9",
    "OMIM",
    "ORPHA",
    "DRUGBANK",
    *_ONTOLOGIES,
)

# Each column's pandas type. An id is as the user gave it.
TERM_COLUMNS = {"id": None, "start": "int64", "end": "int64", "text": "string"}
ENTITY_COLUMNS = TERM_COLUMNS | {
    "type": "string",
    "topic": "bool",
    "topic_score": "float64",
    "negated": "bool",
    "experiencer": "string",
    "corrected": "string",
    "concept_id": "string",
    "concept_name": "string",
    "kb": "string",
    "score": "float64",
    "semantic_types": "string",
    "xrefs": "string",
    "other_concepts": "string",
    **{prefix.lower(): "string" for prefix in _VOCABULARIES},
    "broader": "string",
    "ingredients": "string",
    "url": "string",
    "hypothetical": "bool",
}


def _codes(ids: tuple[str, ...]) -> list[list[str]]:
    """A concept's codes in each vocabulary."""
    codes: dict[str, list[str]] = {prefix: [] for prefix in _VOCABULARIES}
    for id in ids:
        prefix, _, code = id.partition(":")
        if prefix in codes:
            codes[prefix].append(id if prefix in _ONTOLOGIES else code)
    return list(codes.values())


def _concept_cells(entity: Entity) -> Row:
    if not entity.concepts:
        return (None,) * (10 + len(_VOCABULARIES))
    best, *others = entity.concepts
    lists = best.semantic_types, best.xrefs, [other.id for other in others], *_codes((best.id, *best.xrefs))
    lists += best.broader, best.ingredients
    return best.id, best.name, best.kb, best.score, *["|".join(values) or None for values in lists], best.url


def span_cells(span: Entity | Term) -> Row:
    """The cells that follow the text's id."""
    if isinstance(span, Term):
        return span.start, span.end, span.text
    context = span.negated, span.experiencer, span.corrected
    return (
        span.start,
        span.end,
        span.text,
        span.type,
        span.topic,
        span.topic_score,
        *context,
        *_concept_cells(span),
        span.hypothetical,
    )
