"""The arguments and options that several commands take."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kbgraph.outputs import FormatName


class ListingFormat(StrEnum):
    """How a command that lists things prints them."""

    TEXT = "text"
    JSONL = "jsonl"


class ReportFormat(StrEnum):
    """How a command prints a single report."""

    TEXT = "text"
    JSON = "json"


class AnalyzerName(StrEnum):
    BUILTIN = "builtin"
    STANZA = "stanza"


FormatOption = Annotated[ListingFormat, typer.Option("--format", help="For a person, or one JSON object a line.")]
KbOption = Annotated[list[str] | None, typer.Option("--kb", help="Use only this knowledge base. Repeatable.")]
AnalyzerOption = Annotated[AnalyzerName, typer.Option(help="What finds sentences, tags and lemmas.")]
ModelOption = Annotated[
    list[Path] | None, typer.Option("--model", help="A topic or term model from `kbgraph train`. Repeatable.")
]
MinScoreOption = Annotated[float, typer.Option(min=0, max=1, help="Leave out concepts that score less.")]
TypesOption = Annotated[list[str] | None, typer.Option("--type", help="Keep only this entity type. Repeatable.")]
CollectionOption = Annotated[str | None, typer.Option("--collection", help="Only this collection of saved texts.")]

_FILES_HELP = "Folders, or .txt, .jsonl, .csv, .tsv, .xlsx or .parquet files; - is standard input."
FilesArgument = Annotated[list[Path] | None, typer.Argument(help=_FILES_HELP, show_default=False)]
TextOption = Annotated[str | None, typer.Option("--text", help="The text itself.")]

_PANEL = "Files"
ColumnOption = Annotated[
    str | None, typer.Option("--column", help="The column or field that holds the text.", rich_help_panel=_PANEL)
]
IdColumnOption = Annotated[
    str | None, typer.Option("--id-column", help="The column or field that holds the id.", rich_help_panel=_PANEL)
]
FORMAT_HELP = "By default the one that the output's suffix stands for, or else text."
ResultFormatOption = Annotated[
    FormatName | None, typer.Option("--format", help=FORMAT_HELP, case_sensitive=False, rich_help_panel=_PANEL)
]
OutputOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="Write here. The same command resumes a stopped job.", rich_help_panel=_PANEL),
]
OverwriteOption = Annotated[
    bool, typer.Option("--overwrite", help="Replace the output, finished or not.", rich_help_panel=_PANEL)
]
JobsOption = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, help="Processes. By default one a core, up to 16.", rich_help_panel=_PANEL),
]
