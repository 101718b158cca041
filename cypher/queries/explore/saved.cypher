// Saved documents and the concepts that they mention.
MATCH (document:KbgraphDocument) WITH document LIMIT 25
OPTIONAL MATCH mention = (document)-[:MENTIONS]->(:Concept_LOADS)
RETURN document, mention
