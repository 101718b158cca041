// Saved documents are found by their key. The label is kbgraph's own, so a user's :Document nodes are not bound.
CREATE CONSTRAINT kbgraph_document IF NOT EXISTS FOR (document:KbgraphDocument) REQUIRE document.key IS UNIQUE
