// Parts concepts from their twins, given rows of a concept's id and its twin's node id.
UNWIND $rows AS row
MATCH (:Concept_LOAD {id: row[0]})-[same:SAME_AS]-(twin) WHERE id(twin) = row[1]
DELETE same
