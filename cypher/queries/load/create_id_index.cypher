// Finds a load's concepts by id.
CREATE INDEX ids_LOAD FOR (concept:Concept_LOAD) ON (concept.id)
