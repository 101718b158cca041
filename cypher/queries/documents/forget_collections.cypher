// Deletes the collections that have no document left.
MATCH (collection:KbgraphCollection) WHERE NOT EXISTS { (:KbgraphDocument {collection: collection.name}) }
DETACH DELETE collection
