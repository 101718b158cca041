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
  CALL (under, texts_beside) {
    UNWIND CASE $under WHEN [] THEN [1] END AS everything
    CALL () {
      MATCH (document)-[mention:MENTIONS]->(concept)
      // include documents/parts/usage
    }
    RETURN concept, documents, sample, false AS beside
    UNION ALL
    UNWIND under AS concept
    MATCH (document)-[mention:MENTIONS]->(concept)
    // include documents/parts/usage
    , false AS beside
    UNION ALL
    UNWIND texts_beside AS document
    MATCH (document)-[mention:MENTIONS]->(concept)
    // include documents/parts/usage
    , true AS beside
  }
  WITH concept, collect({documents: documents, sample: sample, beside: beside}) AS usages
  WHERE concept:Concept_LOADS AND ($under = [] OR concept IN under)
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
  CALL (usages) {
    UNWIND usages AS own UNWIND own AS usage
    WITH usage.beside AS beside, usage.documents AS documents UNWIND documents AS document
    WITH DISTINCT beside, document
    WITH beside,
      // include documents/parts/group
      AS group, count(*) AS texts
    WITH group, sum(CASE WHEN beside THEN 0 ELSE texts END) AS texts,
         sum(CASE WHEN beside OR $beside = [] THEN texts ELSE 0 END) AS together
    ORDER BY group
    RETURN collect({group: group, texts: texts, together: together}) AS groups, sum(texts) AS texts,
           sum(together) AS together
  }
  WITH row, usages, groups, texts, together WHERE together > 0
  ORDER BY together DESC, row.name, row.id LIMIT $limit
  RETURN row, groups, texts, together, COLLECT {
    UNWIND usages AS own UNWIND own AS usage
    WITH usage WHERE usage.beside OR $beside = []
    UNWIND usage.sample AS mention
    WITH toLower(mention.text) AS form, sum(1.0 * size(usage.documents) / size(usage.sample)) AS uses
    RETURN form ORDER BY uses DESC, form LIMIT $forms
  } AS forms
}
RETURN row.id AS concept_id, row.name AS concept_name, row.kb AS kb, row.type AS type, texts, together, forms,
       coalesce(row.xrefs, []) AS codes, groups
