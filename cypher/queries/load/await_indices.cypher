// Waits until a load's indices are online, and fails if one of them has.
UNWIND ['ids_LOAD', 'keys_LOAD', 'names_LOAD'] AS index
CALL db.awaitIndex(index, 86400)
RETURN count(*)
