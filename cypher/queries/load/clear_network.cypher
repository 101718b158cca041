// Deletes the relations of the Semantic Network that is going out of use.
MATCH (:SemanticType:Kbgraph)-[relation]->(:SemanticType:Kbgraph)
DELETE relation
