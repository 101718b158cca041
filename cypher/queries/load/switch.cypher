// Puts loads into use, each in place of any other of its name.
UNWIND $arriving AS properties
MERGE (kb:KnowledgeBase:Kbgraph {name: properties.name})
SET kb = properties
WITH kb
MATCH (mark:Unloaded:Kbgraph {name: kb.name})
DELETE mark
