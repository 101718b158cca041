// The xrefs that these concepts of a load have now, and whether a saved document mentions them.
MATCH (concept:Concept_LOAD) WHERE concept.id IN $ids
RETURN concept.id AS id, coalesce(concept.xrefs, []) AS xrefs, EXISTS { (concept)<-[:MENTIONS]-() } AS is_mentioned
