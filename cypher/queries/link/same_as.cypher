// The concepts that SAME_AS joins to these, in the loads that have these labels.
MATCH (concept:Concept_LOAD)-[:SAME_AS]-(twin)
WHERE concept.id IN $ids AND any(label IN labels(twin) WHERE label IN $labels)
RETURN collect([concept.id, twin.kb, twin.id, twin.name, twin.type, twin.url,
                twin.semantic_types, twin.xrefs, twin.ingredients, twin.broader, true]) AS twins
