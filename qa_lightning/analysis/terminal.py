"""Scores and statistics as tables on standard output."""

from collections.abc import Iterable, Sequence
from typing import Any

from qa_lightning.analysis.evaluation import Evaluation


def print_scores(evaluation: Evaluation) -> None:
    """EM and F1, then the table by question type."""
    overall = evaluation.headline()
    print(f"EM {overall['exact_match']:.2f}  F1 {overall['f1']:.2f}  on {overall['total']:,} questions")
    if overall["missing"]:
        print(f"Without a prediction, and so scored 0: {overall['missing']:,}")
    groups = evaluation.breakdown("question_type")
    groups |= {f"all {part}": overall[part] for part in ("answerable", "unanswerable") if part in overall}
    _print_table(
        ["Question type", "Count", "Share", "EM", "F1", "F1, 95% interval"],
        (_score_row(name, group) for name, group in groups.items()),
    )


def _score_row(name: str, group: dict[str, Any]) -> list[str]:
    cells = "{count:,}|{share:.1f}%|{exact_match:.2f}|{f1:.2f}|{f1_interval[0]:.1f} to {f1_interval[1]:.1f}"
    return [name.replace("_", " "), *cells.format(**group).split("|")]


def _print_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(
        headers[0], *(Column(header, justify="right") for header in headers[1:]), box=box.SIMPLE_HEAD
    )
    for row in rows:
        table.add_row(*row)
    Console(markup=False, emoji=False, highlight=False).print(table)
