// The `others`, which concepts are counted beside, and the `texts_beside` that mention one of them.
CALL () {
  WITH $asked.beside AS ids
  // include documents/parts/narrower
  RETURN collect(concept) AS others
}
CALL (others) {
  UNWIND others AS concept
  MATCH (concept)<-[mention:MENTIONS]-(document)
  WHERE
    // include documents/parts/mention_counts
  RETURN collect(DISTINCT document) AS texts_beside
}
