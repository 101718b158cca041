// Writes a load's Semantic Network between the semantic types, which all knowledge bases share.
MATCH (load:Load:Kbgraph {id: $id})
UNWIND range(0, size(load.types) - 1) AS i
MERGE (type:SemanticType:Kbgraph {id: load.types[i]})
SET type.name = load.type_names[i]
WITH load, collect(type) AS types
WITH types, load.subjects AS subjects, load.predicates AS predicates, load.objects AS objects
UNWIND range(0, size(subjects) - 1) AS i
WITH types[subjects[i]] AS subject, predicates[i] AS predicate, types[objects[i]] AS object
CREATE (subject)-[:$(predicate)]->(object)
