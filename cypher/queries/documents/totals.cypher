// For each group, how many saved texts are asked about, and how many of them mention the concept to compare with.
// include documents/parts/texts_beside
CALL (texts_beside) {
  MATCH (document:KbgraphDocument)
  WHERE
    // include documents/parts/text_counts
  WITH document,
    // include documents/parts/group
    AS group
  RETURN group, count(*) AS texts, count(CASE WHEN document IN texts_beside THEN 1 END) AS beside
}
RETURN group, texts, beside
