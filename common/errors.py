"""The errors that kbgraph raises on purpose. Each message is one line that says what to do."""


class KbgraphError(Exception):
    """The root of every error that kbgraph raises on purpose."""


class InputError(KbgraphError):
    """A file, text or option cannot be used as given."""


class ServerError(KbgraphError):
    """Neo4j cannot be started, reached or used."""


class DownloadError(KbgraphError):
    """Something that the first run needs cannot be fetched."""


class ModelError(KbgraphError):
    """A model file is missing, damaged or made for another version of kbgraph."""


class MissingExtraError(KbgraphError, ImportError):
    """A feature needs optional packages that are not installed."""
