// The pairs of concepts that saved documents most often mention together.
MATCH (kb:KnowledgeBase:Kbgraph)
MATCH (document:KbgraphDocument)-[:MENTIONS]->(concept) WHERE 'Concept_' + kb.load IN labels(concept)
WITH kb, document, collect(DISTINCT concept) AS concepts
UNWIND concepts AS one UNWIND [concept IN concepts WHERE concept.id > one.id] AS other
RETURN one.name AS first, other.name AS second, one.id AS first_id, other.id AS second_id, kb.name AS kb,
       count(*) AS documents
ORDER BY documents DESC, first, second, kb LIMIT 50
