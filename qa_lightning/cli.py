"""The `qa` command: picks the verb, then imports only what that verb needs."""

import argparse
import importlib
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from qa_lightning.bundled import with_bundled_configs
from qa_lightning.records import UserError

VERBS = {
    "fit": "train a reader",
    "test": "score a trained reader",
    "prepare": "download data and cache features without training",
    "ask": "answer a question from a text or from files",
    "predict": "answer every question of a file",
    "export": "write a model as an ONNX folder",
    "score": "score a predictions file against gold answers",
    "report": "write an HTML report on one or more runs or predictions files",
    "inspect": "show the statistics and label problems of a data set",
    "dashboard": "create the project's W&B workspace",
}


def main(args: Sequence[str] | None = None) -> None:
    args = list(sys.argv[1:] if args is None else args)
    parser = argparse.ArgumentParser(
        "qa", description="Extractive question answering.", suggest_on_error=True
    )
    parser.add_argument("--version", action="version", version=version("qa_lightning"))
    verbs = parser.add_subparsers(dest="verb", required=True, metavar="VERB")
    for verb, summary in VERBS.items():
        verbs.add_parser(verb, help=summary)
    verb = parser.parse_args(args[:1] or ["--help"]).verb
    if verb == "fit" or any(arg.startswith("--trust") for arg in args):
        sys.path.append(str(Path.cwd()))  # For the user's own parts; last, so that it shadows no package.
    try:
        importlib.import_module(f"qa_lightning.commands.{verb}").main(with_bundled_configs(args[1:]))
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    except BrokenPipeError:  # As in `qa score --json | head`.
        raise SystemExit(1) from None
    except argparse.ArgumentError as error:
        raise SystemExit(f"qa {verb}: {_in_one_line(str(error))}") from None
    except (UserError, OSError) as error:
        raise SystemExit(f"qa {verb}: {error}") from None


def _in_one_line(message: str) -> str:
    """The causes in a message of jsonargparse, without the tree of types that it tried."""
    lines = (line.strip(" -") for line in message.splitlines())
    return " ".join(
        line for line in lines if not line.startswith(("Does not validate", "Errors:", "Subtypes"))
    )[:400]
