// Run in the lock's transaction, this fails if that has ended.
RETURN 1
