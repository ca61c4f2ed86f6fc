"""`qa export`: write a model as an ONNX folder."""

import argparse
from pathlib import Path

from qa_lightning.commands.options import add_model_options
from qa_lightning.records import UserError


def main(args: list[str]) -> None:
    parser = argparse.ArgumentParser("qa export", description="Write a model as an ONNX folder.")
    add_model_options(parser)
    parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    options = parser.parse_args(args)
    if options.output.is_file() or any(options.output.glob("*")):
        raise UserError(f"--output {options.output} is not an empty folder: choose another name.")

    from qa_lightning.inference.export import export
    from qa_lightning.inference.opening import open_model

    export(open_model(options.model, options.trust)).save(options.output.resolve())
    print(options.output)
