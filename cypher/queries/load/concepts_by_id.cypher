// A load's concepts that have these ids.
MATCH (concept:Concept_LOAD) WHERE concept.id IN $ids
RETURN concept.id AS id, properties(concept) AS concept
