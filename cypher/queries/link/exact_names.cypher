// The concepts that each key names: at most $most, the medical and most trusted first. One collected row is quickest.
UNWIND $keys AS key
MATCH (name:Name_LOAD {key: key})
WITH key, name, COUNT { (name)-->() } > $most AS is_crowded
CALL (name, is_crowded) {
  MATCH (name)-[names:NAMES]->(concept)
  WITH names, concept, CASE WHEN is_crowded THEN
    [concept.type IS NULL, names.kind = 'related', names.kind = 'synonym', concept.id, names.text] END AS place
  RETURN names, concept ORDER BY place LIMIT $most
}
RETURN collect([key, names.text, names.kind, names.near, names.blocks,
                concept.id, concept.name, concept.type, concept.url,
                concept.semantic_types, concept.xrefs, concept.ingredients, concept.broader,
                $twins AND EXISTS { (concept)-[:SAME_AS]-() }]) AS senses
