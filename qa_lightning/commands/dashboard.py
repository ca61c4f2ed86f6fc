"""`qa dashboard`."""

import argparse
import json

from qa_lightning.training.dashboard import create_dashboard, sections
from qa_lightning.training.tracking import project_name


def main(args: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="qa dashboard", description="Create the project's W&B workspace.")
    parser.add_argument("--entity", help="the W&B user or team; by default, that of your login")
    parser.add_argument("--project", default=project_name(), help="the W&B project (default: %(default)s)")
    parser.add_argument(
        "--print", action="store_true", help="print the panels as JSON, without contacting W&B"
    )
    options = parser.parse_args(args)
    print(
        json.dumps(sections(), indent=2)
        if options.print
        else create_dashboard(options.entity, options.project)
    )
