// For each `concept` and part, a `usage`: the document of each mention that counts.
UNWIND parts AS part
WITH part.documents AS documents, part {.group, .beside} AS part
CALL (documents) {
  UNWIND documents AS document
  // A label is far quicker to read than a property of each mention.
  WITH document, NOT $topic AND $anyone AND ($negated OR document:KbgraphNoDenial) AS all_count
  MATCH (document)-[mention:MENTIONS]->(concept)
  WHERE all_count OR
    // include documents/parts/mention_counts
  RETURN concept, collect(document) AS mentioning
}
WITH concept, {part: part, concept: concept, documents: mentioning} AS usage
