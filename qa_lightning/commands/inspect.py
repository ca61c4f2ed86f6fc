"""`qa inspect`: show the statistics and label problems of a data set."""

import argparse
import json

from qa_lightning.analysis.inspection import inspect_dataset
from qa_lightning.analysis.terminal import print_inspection
from qa_lightning.commands.options import add_column_options, columns_from
from qa_lightning.corpus import locate, read_dataset
from qa_lightning.records import UserError


def main(args: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "qa inspect", description="Show a data set's statistics and label problems."
    )
    parser.add_argument("file", metavar="FILE", help="a data set, or a name such as dev-v1.1.json")
    parser.add_argument("--window", type=int, default=400, help="count what lies past this many words (400)")
    parser.add_argument("--json", action="store_true", help="print the same as JSON")
    add_column_options(parser)
    options = parser.parse_args(args)
    if options.window < 1:
        raise UserError(f"--window must be 1 or more, not {options.window}")

    facts = inspect_dataset(read_dataset(locate(options.file), columns_from(options)), options.window)
    if options.json:
        print(json.dumps(facts, indent=2))
    else:
        print_inspection(facts)
