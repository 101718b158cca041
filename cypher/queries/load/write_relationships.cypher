// Writes relationships from lists of their subjects' element ids, their types, and their objects' element ids.
UNWIND range(0, size($subject) - 1) AS i
MATCH (subject) WHERE elementId(subject) = $subject[i]
MATCH (object) WHERE elementId(object) = $object[i]
CREATE (subject)-[:$($predicate[i])]->(object)
