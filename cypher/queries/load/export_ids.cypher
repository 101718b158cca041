// A load's ids (rank 0), main xrefs (1) and other xrefs (2) that are among these ids or, if null, have these prefixes.
MATCH (concept:Concept_LOAD)
UNWIND [concept.id] + coalesce(concept.xrefs, []) AS id
WITH concept, id WHERE CASE WHEN $ids IS NULL THEN split(id, ':')[0] IN $prefixes ELSE id IN $ids END
RETURN id(concept) AS node, id,
       CASE WHEN id = concept.id THEN 0 WHEN id IN concept.main_xrefs THEN 1 ELSE 2 END AS rank
