// Deletes the semantic types that nothing refers to.
MATCH (type:SemanticType:Kbgraph) WHERE NOT EXISTS { (type)--() }
DELETE type
