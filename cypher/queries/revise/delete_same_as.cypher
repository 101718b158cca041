// Parts concepts from their twins, given rows of a concept's id and its twin's element id.
UNWIND $rows AS row
MATCH (:Concept_LOAD {id: row[0]})-[same:SAME_AS]-(twin) WHERE elementId(twin) = row[1]
DELETE same
