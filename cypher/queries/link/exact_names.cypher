// The concepts that each key names. One collected row is about twice as quick as a row for each.
UNWIND $keys AS key
MATCH (:Name_LOAD {key: key})-[names:NAMES]->(concept)
RETURN collect([key, names.text, names.kind, names.near, names.blocks,
                concept.id, concept.name, concept.type, concept.url,
                concept.semantic_types, concept.xrefs, concept.ingredients, concept.broader]) AS senses
