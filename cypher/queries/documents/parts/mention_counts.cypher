// Whether `mention` of `document` is among those that are asked about. A label is far quicker to read than a property.
CASE WHEN $topic AND NOT mention.topic THEN false
     WHEN NOT $anyone AND mention.experiencer <> $asked.experiencer THEN false
     WHEN $negated OR document:KbgraphNoDenial THEN true
     ELSE NOT mention.negated END
