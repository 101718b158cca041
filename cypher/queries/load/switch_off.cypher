// Takes a knowledge base out of use, and remembers that the user asked for it.
MERGE (mark:Unloaded:Kbgraph {name: $name})
WITH mark
MATCH (kb:KnowledgeBase:Kbgraph {name: $name})
DETACH DELETE kb
