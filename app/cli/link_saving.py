"""What `link --save` and `link --keep` add to a job."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from kbgraph.cli.console import REPORTER, say
from kbgraph.cli.jobs import Corpus, Pipeline
from kbgraph.inputs import Item
from kbgraph.results import Document
from kbgraph.results.origins import Origin

if TYPE_CHECKING:
    from kbgraph.api import Connection
    from kbgraph.collection.filing import Filing, Place, SaveReport


@dataclass(frozen=True, slots=True)
class Filed:
    """Goes to a worker in place of a text's id. A resumed job knows its texts by `repr`, and a place may differ."""

    origin: Origin
    place: "Place | None" = field(default=None, repr=False)


@dataclass(frozen=True, slots=True)
class _FiledCorpus:
    """This process decides where each text is saved, in the order of the input. The workers write."""

    inputs: Corpus
    filing: "Filing | None"

    def __iter__(self) -> Iterator[Item]:
        texts = ((id_ if isinstance(id_, Origin) else Origin(id_), text) for id_, text in self.inputs)
        if self.filing is None:
            return ((Filed(origin), text) for origin, text in texts)
        return ((Filed(origin, place), text) for origin, text, place in self.filing.placed(texts))

    def fraction_read(self) -> float | None:
        return self.inputs.fraction_read()

    def finish(self) -> None:
        for report in self.filing.reports() if self.filing else ():
            _say_saved(report)
        self.inputs.finish()


@contextmanager
def filed(inputs: Corpus, pipeline: Pipeline, save: bool, collection: str | None) -> Iterator[Corpus]:
    """The inputs, as `link_filed` takes them."""
    if not save:
        yield _FiledCorpus(inputs, None)
        return
    with pipeline.connect(reporter=REPORTER) as connection, connection.filing(collection) as filing:
        yield _FiledCorpus(inputs, filing)


def _say_saved(report: "SaveReport") -> None:
    counts = f"{report.new:,} new, {report.replaced:,} replaced, {report.unchanged:,} unchanged"
    say(f"Saved into the collection {report.collection}: {counts}.")
    if report.repeated_ids:
        say(f"{report.repeated_ids:,} of them have the id of an earlier one, and were kept too. Check --id-column.")


def link_filed(
    connection: "Connection", texts: Sequence[tuple[Filed, str]], keep: Sequence[str], **options: Any
) -> list[Document]:
    """Link a batch, save the texts that have a place, and give the documents with the columns to `keep`."""
    from kbgraph.collection.filing import save_placed

    linked = connection.link_many([(one.origin.id, text) for one, text in texts], **options)
    pairs = [(document, one) for document, (one, _) in zip(linked, texts, strict=True)]
    save_placed(connection.graph, [(replace(doc, columns=one.origin.columns), one.place) for doc, one in pairs])
    if not keep:
        return [document for document, _ in pairs]
    return [replace(doc, columns={name: one.origin.columns.get(name, "") for name in keep}) for doc, one in pairs]
