// Drops one of the indices of a load that is not in use.
DROP INDEX names_LOAD IF EXISTS
