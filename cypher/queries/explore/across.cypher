// One concept in every knowledge base that has it.
UNWIND $ids AS id
MATCH (concept:Concept_LOADS {id: id})
OPTIONAL MATCH path = (concept)-[:SAME_AS]-(same:Concept_LOADS)
RETURN concept, path, same.kb AS kb, same.id AS id, same.name AS name ORDER BY kb, id
