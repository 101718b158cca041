// The saved documents of format 1. Comparing two counts spares reading any when there are none.
CALL () { MATCH (document:KbgraphDocument) RETURN count(document) AS saved }
CALL () { MATCH (document:KbgraphFormat2) RETURN count(document) AS upgraded }
WITH saved, upgraded WHERE saved > upgraded
CALL () { MATCH (document:KbgraphDocument) WHERE NOT document:KbgraphFormat2 RETURN document.key AS key }
RETURN key
