// Writes relationships from lists of their subjects' element ids, their types, their objects' element ids and their sources.
UNWIND range(0, size($subject) - 1) AS i
MATCH (subject) WHERE elementId(subject) = $subject[i]
MATCH (object) WHERE elementId(object) = $object[i]
CREATE (subject)-[:$($predicate[i]) {source: $source[i]}]->(object)
