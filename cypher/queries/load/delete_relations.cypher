// Deletes a load's relations from their subjects, as a hub's incoming ones would not fit in one transaction.
MATCH (concept:Concept_LOAD)
CALL (concept) { MATCH (concept)-[relation]->() DELETE relation } IN TRANSACTIONS OF 2000 ROWS
