// A collection's documents that have these ids. Ids have no index, whose files would keep them after `forget`.
MATCH (document:KbgraphDocument {collection: $collection}) WHERE document.id IN $ids
RETURN document.id AS id, document.key AS key, document.text AS text
