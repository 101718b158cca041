// Joins saved documents to a load's concepts, by the ids that they keep.
MATCH (document:Document:Kbgraph) WHERE $kb IN document.mention_kbs
CALL (document) {
  UNWIND [i IN range(0, size(document.mention_kbs) - 1) WHERE document.mention_kbs[i] = $kb] AS i
  MATCH (concept:Concept_LOAD {id: document.mention_concepts[i]})
  MERGE (document)-[mention:MENTIONS {start: document.mention_starts[i], end: document.mention_ends[i]}]->(concept)
  ON CREATE SET mention.topic = document.mention_topics[i]
} IN TRANSACTIONS OF 1000 ROWS
