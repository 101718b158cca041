// Drops one of the indices of a load that is not in use.
DROP INDEX ids_LOAD IF EXISTS
