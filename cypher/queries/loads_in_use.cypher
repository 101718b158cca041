// The state of each load that is in use. While a revision is being committed, the list has an empty entry too.
RETURN COLLECT { MATCH (:KbgraphRevising) RETURN '' AS state
                 UNION ALL
                 MATCH (kb:KnowledgeBase:Kbgraph) RETURN kb.load + '-' + coalesce(kb.revision, 0) AS state } AS loads
