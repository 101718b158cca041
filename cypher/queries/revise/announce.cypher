// Tells readers that a revision of this load is about to be committed.
MATCH (load:Load:Kbgraph {id: $id})
SET load:KbgraphRevising
