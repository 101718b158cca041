// One page of a load's name keys, in order, each with the types of the medical concepts that it names.
MATCH (name:Name_LOAD) WHERE name.key > $after
WITH name ORDER BY name.key LIMIT $limit
RETURN collect(name.key) AS keys,
       collect([(name)-[:NAMES]->(concept) WHERE concept.type IS NOT NULL | concept.type]) AS types
