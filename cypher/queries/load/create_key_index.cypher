// Finds a load's names by their whole key.
CREATE INDEX keys_LOAD FOR (name:Name_LOAD) ON (name.key)
