// The `texts_beside`: those that mention the concept that others are compared with, if there is one.
CALL () {
  WITH $beside AS ids
  // include documents/parts/narrower
  MATCH (concept)<-[mention:MENTIONS]-(document:KbgraphDocument)
  WHERE
    // include documents/parts/mention_counts
  WITH DISTINCT document
  WHERE
    // include documents/parts/text_counts
  RETURN collect(document) AS texts_beside
}
