// One row if the user unloaded this knowledge base and has not loaded it since.
MATCH (mark:Unloaded:Kbgraph {name: $name})
RETURN mark.name
