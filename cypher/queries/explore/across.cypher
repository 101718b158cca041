// One concept in every knowledge base that has it.
MATCH (kb:KnowledgeBase:Kbgraph) WITH collect('Concept_' + kb.load) AS loads
UNWIND loads AS load UNWIND $ids AS id
MATCH (concept:Concept:$(load) {id: id})
OPTIONAL MATCH path = (concept)-[:SAME_AS]-(same) WHERE any(label IN labels(same) WHERE label IN loads)
RETURN concept, path, same.kb AS kb, same.id AS id, same.name AS name ORDER BY kb, id
