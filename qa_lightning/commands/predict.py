"""`qa predict`: answer every question of a file."""

import argparse
import json
from pathlib import Path

from qa_lightning.commands.options import add_answer_options, add_column_options, columns_from, predictor_from
from qa_lightning.corpus import dump_csv, locate, read_dataset, read_rows
from qa_lightning.records import UserError
from qa_lightning.storage import staged


def main(args: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "qa predict", description="Answer every question of a file, labelled or not."
    )
    parser.add_argument("file", metavar="FILE", help="questions and their passages, in any supported format")
    parser.add_argument(
        "--output",
        type=Path,
        required=True,
        metavar="F",
        help=".json for {id: answer}; .csv for the input rows with answer and score",
    )
    add_answer_options(parser)
    add_column_options(parser)
    options = parser.parse_args(args)

    source, columns, suffix = locate(options.file), columns_from(options), options.output.suffix.lower()
    if suffix not in (".json", ".csv"):
        raise UserError(f"--output {options.output} must end in .json or .csv.")
    if options.output.exists() and options.output.samefile(source):
        raise UserError(f"--output {options.output} is the input: choose another name.")
    examples = read_dataset(source, columns).examples
    answers = [ranked[0] for ranked in predictor_from(options).answer(examples)]
    if suffix == ".json":
        text = json.dumps(
            {example.id: answer.text for example, answer in zip(examples, answers, strict=True)}
        )
    else:
        headers, rows = read_rows(source, columns)
        headers = [f"input_{name}" if name.lower() in ("answer", "score") else name for name in headers]
        answered = (
            [*row, answer.text, round(answer.score, 4)] for row, answer in zip(rows, answers, strict=True)
        )
        text = dump_csv([[*headers, "answer", "score"], *answered])
    with staged(options.output) as draft:
        draft.write_bytes(text.encode())
    print(options.output)
