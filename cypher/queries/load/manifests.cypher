// Every knowledge base in use, with the list of its files.
MATCH (kb:KnowledgeBase:Kbgraph)
RETURN properties(kb)
