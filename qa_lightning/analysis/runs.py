"""A run's `test/<data set>/` folder: plain files that are enough to report on the run again."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from qa_lightning import storage
from qa_lightning.analysis.evaluation import Evaluation, evaluate
from qa_lightning.analysis.report import System, write_report
from qa_lightning.analysis.spans import Span
from qa_lightning.console import note
from qa_lightning.corpus import dump_squad, read_dataset, read_predictions
from qa_lightning.records import Answer, Example, UserError


def save_test(
    folder: Path,
    examples: Sequence[Example],
    answers: Mapping[str, Answer],
    *,
    name: str,
    metrics_csv: Path | None,
) -> Evaluation:
    """Score the answers and fill `folder`, which is named for the data set. `name` is the run's."""
    predictions = {id: answer.text for id, answer in answers.items()}
    spans = {id: (answer.start, answer.end) for id, answer in answers.items()}
    evaluation = evaluate(examples, predictions)
    storage.write_text(folder / "gold.json", dump_squad(examples))
    storage.write_text(folder / "spans.json", json.dumps(spans))
    storage.write_text(folder / "predictions.json", json.dumps(predictions))
    storage.write_text(folder / "metrics.json", json.dumps(evaluation.summary(), indent=2))
    write_report(folder / "report.html", [System(name, evaluation, spans, metrics_csv)], dataset=folder.name)
    return evaluation


def load_test(folder: Path) -> System:
    """Read back what `save_test` wrote, with the name and training log of the run around it."""
    examples = read_dataset(folder / "gold.json").examples
    evaluation = evaluate(examples, read_predictions(folder / "predictions.json"))
    try:
        spans = msgspec.json.decode((folder / "spans.json").read_bytes(), type=dict[str, Span])
    except msgspec.DecodeError as error:
        raise UserError(f"{folder / 'spans.json'} is damaged ({error}): run `qa test` again") from None
    folder = folder.resolve()
    run = folder.parents[1] if folder.parent.name == "test" else folder
    return System(run.name, evaluation, spans, run / "metrics.csv")


def find_tests(folders: Sequence[Path]) -> dict[Path, Path]:
    """The test folder of each run: its newest on a data set that all share, or else just its newest."""
    candidates = {folder: _tests_in(folder) for folder in folders}
    names = [[test.name for test in tests] for tests in candidates.values()]
    common = next((name for own in names for name in own if all(name in other for other in names)), None)
    chosen = {}
    for folder, tests in candidates.items():
        chosen[folder] = next((test for test in tests if test.name == common), tests[0])
        if len(tests) > 1:
            note(f"Using {chosen[folder]}, one of {len(tests)} test sets: name another's folder to use that")
    return chosen


def _tests_in(folder: Path) -> list[Path]:
    """Newest first. `folder` is a run, or one of its test folders."""
    files = [*folder.glob("predictions.json"), *folder.glob("test/*/predictions.json")]
    if not files:
        raise UserError(f"{folder} holds no test results: if it is a run, use `qa test --run_dir {folder}`")
    return [file.parent for file in sorted(files, key=lambda file: -file.stat().st_mtime_ns)]
