// One row if any document is saved.
MATCH (document:Document:Kbgraph)
RETURN 1 LIMIT 1
