// Saved documents and the concepts that they mention.
MATCH (kb:KnowledgeBase:Kbgraph) WITH collect('Concept_' + kb.load) AS loads
MATCH (document:KbgraphDocument) WITH loads, document LIMIT 25
OPTIONAL MATCH mention = (document)-[:MENTIONS]->(concept) WHERE any(label IN labels(concept) WHERE label IN loads)
RETURN document, mention
