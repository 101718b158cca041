// One value of a column, a filled one if there is any. There is no row if no saved text has the column.
CALL () {
  MATCH (document:KbgraphDocument)
  WHERE document[$property] <> '' AND ($collection IS NULL OR document.collection = $collection)
  RETURN document[$property] AS value LIMIT 1
  UNION ALL
  MATCH (document:KbgraphDocument)
  WHERE document[$property] = '' AND ($collection IS NULL OR document.collection = $collection)
  RETURN '' AS value LIMIT 1
}
RETURN value LIMIT 1
