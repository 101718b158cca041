// Writes relationships from lists of their subjects' node ids, their types, their objects' node ids and their sources.
UNWIND range(0, size($subject) - 1) AS i
MATCH (subject) WHERE id(subject) = $subject[i]
MATCH (object) WHERE id(object) = $object[i]
CREATE (subject)-[:$($predicate[i]) {source: $source[i]}]->(object)
