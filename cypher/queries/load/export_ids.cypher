// A load's ids and xrefs that are among these ids or, if that list is null, have one of these prefixes.
MATCH (concept:Concept_LOAD)
UNWIND [concept.id] + coalesce(concept.xrefs, []) AS id
WITH concept, id WHERE CASE WHEN $ids IS NULL THEN split(id, ':')[0] IN $prefixes ELSE id IN $ids END
RETURN elementId(concept) AS node, id, id = concept.id AS own
