// Whether `mention` is among those that are asked about.
($negated OR NOT mention.negated) AND (NOT $topic OR mention.topic)
AND ($experiencer IS NULL OR mention.experiencer = $experiencer)
