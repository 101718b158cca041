// Creates collections, notes the tables that they come from, and keeps their other writers waiting until the commit.
UNWIND $collections AS given
MERGE (collection:KbgraphCollection {name: given.name})
SET collection:Kbgraph, collection.saved = datetime()
SET collection.tables = [table IN coalesce(collection.tables, []) WHERE NOT table IN given.tables] + given.tables
