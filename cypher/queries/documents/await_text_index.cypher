// Waits until the index of saved documents' words is filled.
CALL db.awaitIndex('kbgraph_texts', 3600)
