// Deletes a load's names.
MATCH (name:Name_LOAD)
CALL (name) { DETACH DELETE name } IN TRANSACTIONS OF 5000 ROWS
