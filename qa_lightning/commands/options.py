"""Options that several verbs share."""

import argparse
from typing import TYPE_CHECKING

from qa_lightning.corpus.columns import USUAL_HEADERS, Columns

if TYPE_CHECKING:
    from qa_lightning.inference.predictor import Predictor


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


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", required=True, help="a run folder, a model folder or a checkpoint")
    parser.add_argument(
        "--trust", action="append", default=[], metavar="CLASS", help="allow a class from another package"
    )


def predictor_from(options: argparse.Namespace) -> "Predictor":
    """This imports torch, so call it once the cheaper checks have passed."""
    from qa_lightning.inference.predictor import Predictor
    from qa_lightning.machine import tune_process

    tune_process()
    return Predictor.load(options.model, trust=options.trust)
