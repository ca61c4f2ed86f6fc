"""Notes and progress bars. They go to standard error, which leaves standard output to results."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console

T = TypeVar("T")


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Iterate behind a progress bar, which shows only in a terminal or notebook."""
    from rich import progress

    console = Console(stderr=True)
    visible = console.is_terminal or console.is_jupyter
    return progress.track(items, description, total, console=console, transient=True, disable=not visible)
