// Drops the index of saved documents' words, whose files keep those of deleted documents too.
DROP INDEX kbgraph_texts IF EXISTS
