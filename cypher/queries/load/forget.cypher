// Deletes the entry of a load of which nothing else is left.
MATCH (load:Load:Kbgraph {id: $id})
DETACH DELETE load
