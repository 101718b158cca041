// Leaves a load that is out of use for the local server's watcher to delete or, given null, takes it back.
MATCH (load:Load:Kbgraph {id: $id})
SET load.retired = $retired
