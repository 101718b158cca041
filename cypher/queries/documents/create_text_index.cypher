// Finds saved documents by their words.
CREATE FULLTEXT INDEX kbgraph_texts IF NOT EXISTS FOR (document:KbgraphDocument) ON EACH [document.text]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'english'}}
