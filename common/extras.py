"""Says what to install when a feature needs one of the package's extras."""

from collections.abc import Iterator
from contextlib import contextmanager

from kbgraph.common.errors import MissingExtraError


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    """Wraps the imports that `kbgraph[extra]` provides for."""
    try:
        yield
    except ModuleNotFoundError as error:
        if not error.name or error.name.startswith("kbgraph"):
            raise
        advice = f'{feature} needs the extra kbgraph[{extra}]. In the checkout, run `pip install ".[{extra}]"`.'
        raise MissingExtraError(advice, name=error.name) from None
