"""`connect()`. It imports NumPy and the driver only when it is called, so that `import kbgraph` is quick."""

from pathlib import Path
from typing import TYPE_CHECKING

from kbgraph.common.errors import InputError
from kbgraph.common.progress import SILENT, Reporter

if TYPE_CHECKING:
    import neo4j

    from kbgraph.api import Connection
    from kbgraph.classifier.model_files import ModelPaths
    from kbgraph.linker.pipeline import Stages
    from kbgraph.linker.text.analysis import Analyzer


def _open_analyzer(analyzer: "str | Analyzer") -> "Analyzer | None":
    if not isinstance(analyzer, str):
        return analyzer
    if analyzer == "stanza":
        from kbgraph.linker.stanza_analyzer import StanzaAnalyzer

        return StanzaAnalyzer()
    if analyzer != "builtin":
        raise InputError(f"{analyzer!r} is not an analyzer. Choose builtin or stanza.")
    return None


def connect(
    uri: str | None = None,
    *,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
    driver: "neo4j.Driver | None" = None,
    home: str | Path | None = None,
    model: "ModelPaths" = None,
    analyzer: "str | Analyzer" = "builtin",
    stages: "Stages | None" = None,
    reporter: Reporter = SILENT,
) -> "Connection":
    """Connect to the server that the arguments or the NEO4J_* variables name, or else start the local one.

    `driver` is a Neo4j driver of your own to use instead, which stays open when the connection closes.
    `model` is a topic model, term model or ranker from `kbgraph train`, or a list with one of each. `analyzer` is
    "builtin", "stanza" or an `Analyzer` of your own. `stages` replaces the linker's sources of candidates, its ranker
    or its assertion model. `reporter` hears of downloads and other slow steps.
    """
    from kbgraph.api import Connection
    from kbgraph.classifier.model_files import open_models
    from kbgraph.common.folders import home_folder
    from kbgraph.cypher.connection import open_graph

    models, own_analyzer = open_models(model), _open_analyzer(analyzer)
    folder = Path(home).expanduser().absolute() if home else home_folder()
    graph = open_graph(
        reporter, uri=uri, username=username, password=password, database=database, driver=driver, home=folder
    )
    return Connection(graph, folder, reporter, models, own_analyzer, stages)
