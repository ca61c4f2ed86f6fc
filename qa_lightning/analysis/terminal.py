"""Scores and statistics as tables on standard output."""

from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

from qa_lightning.analysis.evaluation import Evaluation
from qa_lightning.analysis.inspection import MEASURES
from qa_lightning.corpus.labels import KINDS

_SCORE_CELLS = (
    "{count:,}",
    "{share:.1f}%",
    "{exact_match:.2f}",
    "{f1:.2f}",
    "{f1_interval[0]:.1f} to {f1_interval[1]:.1f}",
)


def print_scores(evaluation: Evaluation) -> None:
    """EM and F1, then the table by question type."""
    overall = evaluation.headline()
    print(f"EM {overall['exact_match']:.2f}  F1 {overall['f1']:.2f}  on {overall['total']:,} questions")
    if overall["missing"]:
        print(f"Without a prediction, and so scored 0: {overall['missing']:,}")
    groups = evaluation.breakdown("question_type")
    groups |= {f"all {part}": overall[part] for part in ("answerable", "unanswerable") if part in overall}
    numbers = (Column(name, justify="right") for name in ("Count", "Share", "EM", "F1", "F1, 95% interval"))
    table = Table("Question type", *numbers, box=box.SIMPLE_HEAD)
    for name, group in groups.items():
        table.add_row(name.replace("_", " "), *(cell.format(**group) for cell in _SCORE_CELLS))
    Console().print(table)


def print_inspection(facts: dict[str, Any]) -> None:
    """The result of `inspect_dataset`, as histograms, and every label problem."""
    print(
        "{questions:,} questions on {passages:,} passages: {unanswerable:,} unanswerable, "
        "{unlabelled:,} unlabelled".format(**facts)
    )
    print("Words are split by a light regular expression; a Chinese or Japanese character counts as one.\n")
    for name, scale in MEASURES.items():
        if found := facts[name]:
            print("{}: mean {mean:.1f}, median {median:.4g}, maximum {max:,.0f}".format(scale.title, **found))
            _print_histogram(found["histogram"])
    print("Question type")
    _print_histogram(facts["question_type"])
    print(
        "Beyond a window of {:,} words: {passages[count]:,} passages ({passages[share]:.1f}%) and "
        "{answers[count]:,} answers ({answers[share]:.1f}%)".format(facts["window"], **facts["beyond_window"])
    )
    print(f"Label problems: {len(facts['problems']):,}")
    for kind, title in KINDS.items():
        if problems := [problem for problem in facts["problems"] if problem["kind"] == kind]:
            print(f"\n{title.capitalize()}: {len(problems):,}")
            print("\n".join("  {id!r}: {detail}".format(**problem) for problem in problems))


def _print_histogram(groups: dict[str, Any]) -> None:
    for name, group in groups.items():
        bar = "#" * round(group["share"] / 2)
        print(f"  {name.replace('_', ' '):<9}{group['count']:>9,}{group['share']:>7.1f}%  {bar}".rstrip())
    print()
