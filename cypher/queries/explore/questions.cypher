// Up to 25 saved texts whose topic is one of these concepts, or anything narrower.
WITH $ids AS ids
// include documents/parts/narrower
MATCH path = (document:KbgraphDocument)-[:MENTIONS {topic: true}]->(concept)
WITH document, collect(path) AS topics
ORDER BY document.collection, toIntegerOrNull(document.id), document.id LIMIT 25
RETURN document, topics
