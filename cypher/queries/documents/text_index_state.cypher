// Whether the index of saved documents' words is there and filled.
SHOW FULLTEXT INDEXES YIELD name, state WHERE name = 'kbgraph_texts'
RETURN state
