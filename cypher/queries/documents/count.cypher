// For each concept, how many saved texts mention it or something narrower, and how many do so beside another.
// include documents/parts/texts_beside
CALL () {
  WITH $under AS ids
  // include documents/parts/narrower
  RETURN collect(concept) AS under
}
CALL () {
  // What is narrower or broader than the other concept goes with it by definition.
  WITH $beside AS ids
  // include documents/parts/narrower
  WITH collect(concept) AS narrower
  RETURN narrower + COLLECT {
    UNWIND $beside AS id MATCH (concept:Concept_LOADS {id: id})
    // include documents/parts/broader
    RETURN broad
  } AS trivial
}
CALL (texts_beside, under, trivial) {
  CALL (under) {
    UNWIND under AS concept RETURN concept UNION
    UNWIND CASE $under WHEN [] THEN [1] END AS everything
    MATCH ()-[:MENTIONS]->(concept) RETURN DISTINCT concept
  }
  WITH concept WHERE concept:Concept_LOADS
  CALL (concept) {
    MATCH (concept)<-[mention:MENTIONS]-(document:KbgraphDocument)
    WHERE
      // include documents/parts/mention_counts
      AND
      // include documents/parts/text_counts
    WITH mention.text AS form, collect(document) AS documents
    RETURN collect({form: toLower(form), documents: documents}) AS usages
  }
  WITH concept, usages WHERE usages <> []
  // A concept that is mentioned gets a row, as do its ingredients. Of its twins in other knowledge bases, one does.
  WITH concept, usages, COLLECT {
    MATCH (concept)-[:HAS_INGREDIENT*0..1]->(named)
    RETURN head(COLLECT { MATCH (named)-[:SAME_AS*0..1]-(twin:Concept_LOADS)
                          RETURN twin ORDER BY twin.kb <> 'starter', twin.kb, twin.id })
  } AS named
  // include documents/parts/broader
  WITH broad AS row, collect(usages) AS usages, max(broad IN named) AS is_named
  WHERE (is_named OR row.id IN $under) AND ($under = [] OR row IN under) AND NOT row IN trivial
    AND ($types = [] OR row.type IN $types)
  CALL (usages, texts_beside) {
    UNWIND usages AS own UNWIND own AS usage UNWIND usage.documents AS document
    WITH DISTINCT document
    WITH document,
      // include documents/parts/group
      AS group
    WITH group, count(*) AS texts, count(CASE WHEN $beside = [] OR document IN texts_beside THEN 1 END) AS together
    ORDER BY group
    RETURN collect({group: group, texts: texts, together: together}) AS groups, sum(texts) AS texts,
           sum(together) AS together
  }
  WITH row, usages, groups, texts, together WHERE together > 0
  ORDER BY together DESC, row.name, row.id LIMIT $limit
  RETURN row, groups, texts, together, COLLECT {
    UNWIND usages AS own UNWIND own AS usage
    WITH usage.form AS form, sum(size(CASE $beside WHEN [] THEN usage.documents
                                      ELSE [document IN usage.documents WHERE document IN texts_beside] END)) AS uses
    WHERE uses > 0
    RETURN form ORDER BY uses DESC, form LIMIT $forms
  } AS forms
}
RETURN row.id AS concept_id, row.name AS concept_name, row.kb AS kb, row.type AS type, texts, together, forms,
       coalesce(row.xrefs, []) AS codes, groups
