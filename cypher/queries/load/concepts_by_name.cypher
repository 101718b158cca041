// The concepts that each of these keys names in a load, with the kind of the name.
UNWIND $keys AS key
MATCH (:Name_LOAD {key: key})-[names:NAMES]->(concept) WHERE names.blocks IS NULL
RETURN key, concept.id AS id, names.kind AS kind, concept.type IS NOT NULL AS typed, coalesce(concept.xrefs, []) AS xrefs
