// Finds saved documents by their words. It is made when `similar` first needs it, so that saving alone does not pay.
CREATE FULLTEXT INDEX kbgraph_texts IF NOT EXISTS FOR (document:KbgraphDocument) ON EACH [document.text]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'english'}}
