"""Notes and progress bars. They go to standard error, which leaves standard output to results."""

import sys
from collections.abc import Iterable, Sized

from rich.console import Console

_FEW = 10


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def track[T](items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Iterate behind a progress bar, which shows only in a terminal or notebook, and not for a few items."""
    count = len(items) if isinstance(items, Sized) else total
    if count is not None and count < _FEW:
        return items
    console = Console(stderr=True)
    if not (console.is_terminal or console.is_jupyter):
        return items
    from rich import progress

    return progress.track(items, description, total, console=console, transient=True)
