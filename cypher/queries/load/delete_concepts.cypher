// Deletes a load's concepts.
MATCH (concept:Concept_LOAD)
CALL (concept) { DETACH DELETE concept } IN TRANSACTIONS OF 5000 ROWS
