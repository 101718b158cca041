// Deletes these concepts of a load.
MATCH (concept:Concept_LOAD) WHERE concept.id IN $ids
DETACH DELETE concept
