"""Options that several verbs share."""

import argparse
from typing import TYPE_CHECKING

from qa_lightning.corpus.columns import USUAL_HEADERS, Columns

if TYPE_CHECKING:
    from qa_lightning.inference.predictor import Predictor

_SETTINGS = {
    "decoder.max_answer_tokens": (int, "length of the longest answer"),
    "decoder.no_answer_margin": (float, 'answer nothing unless the best span beats "no answer" by this much'),
    "data.featurizer.window": (int, "passage tokens read at once"),
    "data.featurizer.overlap": (int, "tokens that neighbouring windows share"),
}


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
    parser.add_argument(
        "--model",
        default="default",
        help="a run, model or exported folder, a checkpoint, or a Hugging Face model; without it, the reader "
        "that ships in the package",
    )
    parser.add_argument(
        "--trust", action="append", default=[], metavar="CLASS", help="allow a class from another package"
    )


def add_answer_options(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    group = parser.add_argument_group("in place of the model's own settings")
    for name, (kind, summary) in _SETTINGS.items():
        group.add_argument(f"--{name}", type=kind, metavar="N", help=summary)


def predictor_from(options: argparse.Namespace) -> Predictor:
    """This imports torch, so call it once the cheaper checks have passed."""
    from qa_lightning.inference.predictor import Predictor
    from qa_lightning.machine import tune_process

    tune_process()
    given = {name.rpartition(".")[2]: getattr(options, name) for name in _SETTINGS}
    settings = {name: value for name, value in given.items() if value is not None}
    return Predictor.load(options.model, trust=options.trust, **settings)
