// For each group, how many saved texts are asked about, and how many of them mention the concept to compare with.
// include documents/parts/texts_beside
CALL (texts_beside) {
  MATCH (document:KbgraphDocument)
  WHERE
    // include documents/parts/text_counts
  RETURN document, 0 AS is_beside
  UNION ALL
  UNWIND texts_beside AS document RETURN document, 1 AS is_beside
}
RETURN
  // include documents/parts/group
  AS group, sum(1 - is_beside) AS texts, sum(is_beside) AS beside
