// Takes the loaders' lock for as long as this transaction, which is never committed, stays open.
MERGE (lock:KbgraphLock {id: 'load'})
SET lock.held = true
