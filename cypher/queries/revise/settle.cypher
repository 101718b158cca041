// Waits for an announced revision to be committed or abandoned: its transaction holds the knowledge base's lock.
MATCH (load:KbgraphRevising)
OPTIONAL MATCH (kb:KnowledgeBase:Kbgraph {load: load.id})
SET kb.lock = true
REMOVE kb.lock, load:KbgraphRevising
