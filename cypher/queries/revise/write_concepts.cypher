// Gives each concept these properties and its type's label, and makes it if it is new.
UNWIND $concepts AS row
MERGE (concept:Concept_LOAD {id: row.id})
REMOVE concept:$($type_labels)
SET concept = row {.*, kb: $kb, label: null}, concept:Concept:Kbgraph:$(coalesce(row.label, []))
