// How many relations other than isa lead from each semantic type to each other, in the network that is in use.
MATCH (subject:SemanticType&Kbgraph)-[relation:!ISA]->(object:SemanticType&Kbgraph)
WITH subject, object, count(relation) AS relations
RETURN collect([subject.id, object.id, relations]) AS counts
