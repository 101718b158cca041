// Makes the second client that creates a collection wait for the first.
CREATE CONSTRAINT kbgraph_collection IF NOT EXISTS FOR (collection:KbgraphCollection) REQUIRE collection.name IS UNIQUE
