// The loads that are neither in use nor left to the watcher, each with the one that is in use under its name.
MATCH (load:Load:Kbgraph)
WHERE (load.retired IS NULL OR NOT $is_watched) AND NOT EXISTS { (:KnowledgeBase:Kbgraph {load: load.id}) }
OPTIONAL MATCH (kb:KnowledgeBase:Kbgraph {name: load.kb})
RETURN load.id, load.kb, kb.load
