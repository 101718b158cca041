// The ids of the loads that are in use.
RETURN COLLECT { MATCH (kb:KnowledgeBase:Kbgraph) RETURN kb.load } AS loads
