// The saved texts that share the most words with a question, and those that share the rarest concepts.
CALL () {
  UNWIND $asked.words AS words
  CALL db.index.fulltext.queryNodes('kbgraph_texts', words) YIELD node AS document, score
  WHERE
    // include documents/parts/may_be_similar
  RETURN document, score AS wording LIMIT $by_words
  UNION ALL
  UNWIND $asked.concepts AS id
  MATCH (concept:Concept_LOADS {id: id})
  WITH concept, CASE WHEN id IN $asked.topics THEN 2 ELSE 1 END / log(2 + COUNT { (concept)<-[:MENTIONS]-() }) AS rarity
  MATCH (concept)<-[:MENTIONS]-(document:KbgraphDocument)
  WITH DISTINCT document, concept, rarity
  WITH document, sum(rarity) AS shared
  WHERE
    // include documents/parts/may_be_similar
  WITH document ORDER BY shared DESC, coalesce($asked.first_type IN document.asks, false) DESC, document.key LIMIT $by_concepts
  RETURN document, 0.0 AS wording
}
WITH document, max(wording) AS wording
RETURN properties(document) AS document, wording
