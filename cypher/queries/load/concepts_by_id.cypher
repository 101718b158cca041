// A load's concepts that have these ids, without the placeholders that no name links to.
MATCH (concept:Concept_LOAD)
WHERE concept.id IN $ids AND EXISTS { (concept)<-[names:NAMES]-() WHERE names.blocks IS NULL }
RETURN concept.id AS id, properties(concept) AS concept
