// For each of these ids that exactly one of a load's concepts has as an xref, that concept.
MATCH (concept:Concept_LOAD)
UNWIND concept.xrefs AS id
WITH id, concept WHERE id IN $ids
WITH id, collect(concept) AS concepts WHERE size(concepts) = 1
RETURN id, properties(concepts[0]) AS concept
