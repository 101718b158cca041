// Join saved documents to the concepts of one knowledge base that they mention.
MATCH (document:KbgraphDocument) WHERE document.key IN $keys
UNWIND [i IN range(0, size(document.mention_kbs) - 1) WHERE document.mention_kbs[i] = $kb] AS i
MATCH (concept:Concept_LOAD {id: document.mention_concepts[i]})
MERGE (document)-[:MENTIONS {start: document.mention_starts[i], end: document.mention_ends[i],
                             topic: document.mention_topics[i]}]->(concept)
