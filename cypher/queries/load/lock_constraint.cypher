// Makes the second client that merges the lock wait for the first.
CREATE CONSTRAINT kbgraph_lock IF NOT EXISTS FOR (lock:KbgraphLock) REQUIRE lock.id IS UNIQUE
