// For each Lucene query, the keys of the names that match it best.
RETURN [search IN $searches | COLLECT {
  CALL db.index.fulltext.queryNodes('names_LOAD', search, {limit: $limit}) YIELD node
  RETURN node.key
}] AS keys
