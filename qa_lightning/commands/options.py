"""Options that several verbs share."""

import argparse

from qa_lightning.corpus.columns import USUAL_HEADERS, Columns


def add_column_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("columns of a table")
    for role, usual in USUAL_HEADERS.items():
        group.add_argument(
            f"--columns.{role}", metavar="NAME", help=f"its header, if not {' or '.join(usual)}"
        )
    group.add_argument(
        "--columns.blank_is_no_answer",
        nargs="?",
        type=str.lower,
        choices=["true", "false"],
        const="true",
        help="a blank answer means that the passage holds none, not that nobody labelled it",
    )


def columns_from(args: argparse.Namespace) -> Columns:
    headers = {role: getattr(args, f"columns.{role}") for role in USUAL_HEADERS}
    return Columns(**headers, blank_is_no_answer=getattr(args, "columns.blank_is_no_answer") == "true")
