// One page of a load's name keys, in order, each with whether it names a medical concept.
MATCH (name:Name_LOAD) WHERE name.key > $after
WITH name ORDER BY name.key LIMIT $limit
RETURN collect(name.key) AS keys,
       collect(EXISTS { (name)-[:NAMES]->(concept) WHERE concept.type IS NOT NULL }) AS medical
