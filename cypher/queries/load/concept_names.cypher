// The name of each of these concepts, and the keys of all its names that are not merely related.
UNWIND $nodes AS node
MATCH (concept) WHERE id(concept) = node
RETURN node, concept.name AS name,
       [(concept)<-[names:NAMES]-(name) WHERE names.kind <> 'related' AND names.blocks IS NULL | name.key] AS keys
