// The loads that are not in use, each with the one that is in use under its name.
MATCH (load:Load:Kbgraph) WHERE NOT EXISTS { (:KnowledgeBase:Kbgraph {load: load.id}) }
OPTIONAL MATCH (kb:KnowledgeBase:Kbgraph {name: load.kb})
RETURN load.id, load.kb, kb.load
