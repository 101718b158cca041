// Whether `mention` of `document` is among those that are asked about. A label is far quicker to read than a property.
CASE WHEN $topic AND NOT mention.topic THEN false
     WHEN $experiencer IS NOT NULL AND mention.experiencer <> $experiencer THEN false
     WHEN $negated OR document:KbgraphNoDenial THEN true
     ELSE NOT mention.negated END
