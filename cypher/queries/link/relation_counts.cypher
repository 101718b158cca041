// How many relations lead from one candidate to another. Going outwards stays clear of hubs' incoming relations.
MATCH (candidate:Concept_LOAD) WHERE candidate.id IN $ids
WITH collect(candidate) AS candidates
UNWIND candidates AS subject
MATCH (subject)-->(object) WHERE object IN candidates
WITH subject, object, count(*) AS relations
RETURN collect([subject.id, object.id, relations]) AS counts
