// Whether `document` is among the texts to compare with. With $topic, it must have one of the question's topics.
// include documents/parts/text_counts
AND ((NOT $topic AND $anyone) OR EXISTS {
  MATCH (document)-[mention:MENTIONS]->(concept:Concept_LOADS)
  WHERE (NOT $topic OR concept.id IN $asked.topics) AND
    // include documents/parts/mention_counts
})
