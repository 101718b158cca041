// Relates concepts, from lists of the subjects' ids, the relationship types, the objects' ids and the sources.
UNWIND range(0, size($subject) - 1) AS i
MATCH (subject:Concept_LOAD {id: $subject[i]})
MATCH (object:Concept_LOAD {id: $object[i]})
CREATE (subject)-[:$($predicate[i]) {source: $source[i]}]->(object)
