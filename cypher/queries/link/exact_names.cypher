// The concepts that each key names. One collected row is about twice as quick as a row for each.
UNWIND $keys AS key
MATCH (:Name_LOAD {key: key})-[names:NAMES]->(concept)
RETURN collect([key, names.text, names.kind, concept.id, concept.name, concept.type,
                concept.semantic_types, concept.xrefs]) AS senses
