// Finds a load's names by their words. Keys are normalised already, so the analyzer only splits them.
CREATE FULLTEXT INDEX names_LOAD FOR (name:Name_LOAD) ON EACH [name.key]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace'}}
