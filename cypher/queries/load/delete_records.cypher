// Deletes the records of files that no knowledge base in use is made of.
WITH COLLECT { MATCH (kb:KnowledgeBase:Kbgraph) UNWIND kb.records AS id RETURN id } AS used
MATCH (records:Records:Kbgraph) WHERE NOT records.id IN used
CALL (records) { DETACH DELETE records } IN TRANSACTIONS OF 4 ROWS
