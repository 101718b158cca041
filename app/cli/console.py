"""The two streams: results on standard output, and all else on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from kbgraph.common.characters import printable
from kbgraph.common.progress import Reporter

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress


class _LateConsole:
    """Stands for a Rich console, and imports Rich at its first use: `link` needs none, and must start quickly."""

    def __init__(self, **options: Any) -> None:
        self._options = options

    @cached_property
    def console(self) -> "Console":
        from rich.console import Console

        # Markup and emoji codes are off, so that brackets and colons in a user's text or path stay text.
        return Console(markup=False, emoji=False, highlight=False, **self._options)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.console, name)


_err = _LateConsole(stderr=True, soft_wrap=True)
out, err = cast("Console", _LateConsole()), cast("Console", _err)


def say(message: str) -> None:
    """A message may quote a file's name or content, which must not reach the terminal as a command."""
    print(printable(message), file=sys.stderr, flush=True)


def _bar(has_total: bool) -> "Progress":
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[rate]}", markup=False),
        TimeRemainingColumn() if has_total else TimeElapsedColumn(),
    )
    return Progress(*columns, console=_err.console, transient=True, redirect_stdout=False, refresh_per_second=4)


def _amount(amount: float, unit: str) -> str:
    return f"{amount / 1e6:,.1f} MB" if unit == "bytes" else f"{amount:,.0f} {unit}".rstrip()


class ConsoleReporter(Reporter):
    """Progress bars on a terminal, and one line a step elsewhere."""

    def say(self, message: str) -> None:
        say(message)

    @contextmanager
    def task(self, title: str, total: int | None = None, unit: str = "") -> Iterator[Callable[[int], None]]:
        if not sys.stderr.isatty():
            self.say(f"{title} ...")
            yield lambda amount: None
            return
        with _bar(bool(total)) as progress:
            bar = progress.add_task(title, total=total, rate="")
            started, done = time.monotonic(), 0

            def advance(amount: int) -> None:
                nonlocal done
                done += amount
                rate = done / max(time.monotonic() - started, 1e-3)
                progress.update(bar, completed=done, rate=f"{_amount(done, unit)}, {_amount(rate, unit)}/s")

            yield advance


REPORTER = ConsoleReporter()


@contextmanager
def job_progress(fraction_read: Callable[[], float | None], before: int) -> Iterator[Callable[[int], None]]:
    """A bar for a job that had done `before` texts. Call the yielded function with each new count."""
    has_total = fraction_read() is not None
    with _bar(has_total) as progress:
        bar, started = progress.add_task("Working", total=1 if has_total else None, rate=""), time.monotonic()

        def show(texts: int) -> None:
            rate = (texts - before) / max(time.monotonic() - started, 1e-3)
            progress.update(bar, completed=min(fraction_read() or 0, 0.99), rate=f"{texts:,} texts, {rate:,.0f}/s")

        yield show
