// What is saved under these keys.
UNWIND $keys AS key
MATCH (document:KbgraphDocument {key: key})
RETURN key, document.text AS text, document.columns AS names,
       [name IN document.columns | document['column.' + name]] AS values
