// The knowledge bases in use, each with the load that holds it.
WITH EXISTS { (:KbgraphRevising) } AS is_revising
MATCH (kb:KnowledgeBase:Kbgraph)
RETURN kb.name AS name, kb.load AS load, kb.version AS version, kb.licence AS licence,
       kb.concepts AS concepts, kb.names AS names, kb.relations AS relations, kb.type_relations AS type_relations,
       kb.format AS format, kb.normalisation AS normalisation, kb.recipe AS recipe, kb.files AS files,
       coalesce(kb.revision, 0) AS revision, is_revising
ORDER BY name
