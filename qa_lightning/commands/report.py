"""`qa report`: write an HTML report on one or more runs or predictions files."""

import argparse
from dataclasses import replace
from pathlib import Path

from qa_lightning.analysis import System, evaluate, write_report
from qa_lightning.analysis.runs import find_tests, load_test
from qa_lightning.commands.options import add_column_options, columns_from
from qa_lightning.corpus import locate, read_dataset, read_predictions
from qa_lightning.records import UserError


def main(args: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "qa report",
        usage="qa report (GOLD PREDICTIONS... | RUN...) [--output FILE]",
        description="Write one HTML file on one or more systems. Each is compared with the first.",
    )
    parser.add_argument(
        "sources",
        nargs="+",
        metavar="SOURCE",
        help="a labelled data set and predictions files, or tested runs, or their test/<name> folders",
    )
    parser.add_argument("--output", type=Path, default="report.html", metavar="FILE", help="report.html")
    add_column_options(parser)
    options = parser.parse_intermixed_args(args)

    paths = [Path(source) for source in options.sources]
    tests = find_tests([path for path in paths if path.is_dir()])
    if paths[0] in tests:
        gold, dataset = tests[paths[0]] / "gold.json", tests[paths[0]].resolve().name
    else:
        gold, paths = locate(options.sources[0]), paths[1:]
        dataset = gold.stem
    if not paths:
        raise UserError("give predictions files after the gold file, or run folders in place of both")
    files = [path for path in paths if path not in tests]
    if tests and not files and not Path(options.sources[0]).is_dir():
        raise UserError(f"a run holds its own gold answers: leave out {options.sources[0]}")

    examples = read_dataset(gold, columns_from(options)).examples if files else []
    systems = [
        load_test(tests[path])
        if path in tests
        else System(path.stem, evaluate(examples, read_predictions(path)))
        for path in paths
    ]
    if len({system.name for system in systems}) < len(systems):
        systems = [replace(system, name=str(path)) for system, path in zip(systems, paths, strict=True)]

    saved = [file for test in tests.values() for file in test.glob("*.json")]
    logs = [system.metrics_csv for system in systems if system.metrics_csv]
    _check_output(options.output, [gold, *files, *saved, *logs])
    write_report(options.output, systems, dataset=dataset)
    print(options.output)


def _check_output(output: Path, inputs: list[Path]) -> None:
    if output.is_dir():
        raise UserError(f"--output {output} is a folder: name a file, such as report.html")
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise UserError(f"--output {output} is one of the inputs: choose another name")
