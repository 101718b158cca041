// The commonest `forms` of `one` row, in every `step`th of its mentions.
CALL (one, step) {
  UNWIND one.usages AS usages UNWIND usages AS usage
  WITH usage WHERE usage.part.beside
  WITH usage, range(0, size(usage.documents) - 1, step) AS places
  UNWIND places AS place
  WITH usage.documents[place] AS document, usage.concept AS concept, 1.0 * size(usage.documents) / size(places) AS weight
  // A text is listed once for each of its mentions, and this finds them all each time.
  WITH weight, COLLECT {
    MATCH (document)-[mention:MENTIONS]->(mentioned)
    WHERE mentioned = concept AND
      // include documents/parts/mention_counts
    RETURN toLower(mention.text)
  } AS forms
  UNWIND forms AS form
  WITH form, round(sum(weight / size(forms)), 3) AS uses ORDER BY uses DESC, form LIMIT $forms
  RETURN collect(form) AS forms
}
