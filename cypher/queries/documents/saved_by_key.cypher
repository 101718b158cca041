// The saved documents that have these keys, in the same order.
UNWIND $keys AS key
MATCH (document:KbgraphDocument {key: key})
RETURN document {.*, collection: coalesce(document.collection, $earlier), vector: null} AS document
