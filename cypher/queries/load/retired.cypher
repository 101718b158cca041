// The loads that are left for the local server's watcher to delete.
MATCH (load:Load:Kbgraph {retired: true})
RETURN load.id
