// The relations that lead from one candidate to another. Going outwards stays clear of hubs' incoming relations.
MATCH (candidate:Concept_LOAD) WHERE candidate.id IN $ids
WITH collect(candidate) AS candidates
UNWIND candidates AS subject
MATCH (subject)-[relation]->(object) WHERE object IN candidates
RETURN collect([subject.id, type(relation), object.id]) AS relations
