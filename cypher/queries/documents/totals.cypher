// How many saved texts are asked about, and how many of them mention the concept that others are counted beside.
// include documents/parts/texts_beside
MATCH (document:KbgraphDocument)
WHERE
  // include documents/parts/text_counts
RETURN count(*) AS total, count(CASE WHEN document IN texts_beside THEN 1 END) AS total_beside
