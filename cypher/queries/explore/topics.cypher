// The commonest topics of saved documents.
MATCH (kb:KnowledgeBase:Kbgraph)
MATCH (document:KbgraphDocument)-[:MENTIONS {topic: true}]->(concept) WHERE 'Concept_' + kb.load IN labels(concept)
RETURN concept.name AS topic, concept.id AS id, concept.kb AS kb, count(DISTINCT document) AS documents
ORDER BY documents DESC, topic, kb LIMIT 50
