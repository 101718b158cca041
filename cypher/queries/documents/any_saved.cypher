// Whether any document is saved.
RETURN EXISTS { (:KbgraphDocument) } AS any_saved
