// The preferred name of each concept that has one of these ids, as its own or as an xref. This reads every concept.
MATCH (concept:Concept_LOAD)
UNWIND [id IN [concept.id] + coalesce(concept.xrefs, []) WHERE id IN $ids] AS id
RETURN id, concept.name AS name ORDER BY id = concept.id DESC, concept.id
