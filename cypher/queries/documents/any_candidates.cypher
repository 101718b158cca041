// Some saved texts, whatever their words. In a small collection that is all of them.
MATCH (document:KbgraphDocument)
WHERE
  // include documents/parts/may_be_similar
RETURN properties(document) AS document, 0.0 AS wording LIMIT $most
