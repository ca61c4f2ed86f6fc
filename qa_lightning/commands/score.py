"""`qa score`: score a predictions file against gold answers."""

import argparse
import json
from pathlib import Path

from qa_lightning.analysis import evaluate, print_scores
from qa_lightning.commands.options import add_column_options, columns_from
from qa_lightning.corpus import locate, read_dataset, read_predictions


def main(args: list[str]) -> None:
    parser = argparse.ArgumentParser("qa score", description="Score a predictions file against gold answers.")
    parser.add_argument("gold", metavar="GOLD", help="a labelled data set, or a name such as dev-v1.1.json")
    parser.add_argument("predictions", metavar="PREDICTIONS", type=Path, help="JSON from id to answer text")
    parser.add_argument("--json", action="store_true", help="print every breakdown and error class as JSON")
    add_column_options(parser)
    options = parser.parse_args(args)

    examples = read_dataset(locate(options.gold), columns_from(options)).examples
    evaluation = evaluate(examples, read_predictions(options.predictions))
    if options.json:
        print(json.dumps(evaluation.summary(), indent=2))
    else:
        print_scores(evaluation)
