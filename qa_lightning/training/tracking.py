"""Weights & Biases. It never prompts or stops a run, and gets no text of the data unless asked to."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import wandb

from qa_lightning.analysis import VIEWS, Evaluation
from qa_lightning.console import note
from qa_lightning.training.runs import Run

STEP = "trainer/global_step"
_TIMEOUT_SECONDS = 15
_TABLE_ROWS = 10_000  # W&B's limit


def project_name() -> str:
    return os.environ.get("WANDB_PROJECT") or "qa_lightning"


@contextmanager
def tracked(run: Run, *, explain: bool) -> Iterator[wandb.Run]:
    """The run's one W&B run, which `qa fit`, each resumption and `qa test` all add to."""
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    os.environ.setdefault("WANDB_SILENT", "true")
    mode = wandb.setup().settings.mode
    try:
        online = mode == "online" and wandb.login(prompt=False, verify=False)
        tracker = _start(run, "online" if online else "disabled" if mode == "disabled" else "offline")
    except wandb.Error as error:
        note(f"W&B could not be reached ({str(error).splitlines()[0]}).")
        wandb.teardown()
        tracker = _start(run, "offline")
    if explain and tracker.offline:
        logs = f"{shlex.quote(str(run.folder))}/wandb/offline-*"
        note(f"W&B logs offline. To upload: wandb login, then wandb sync {logs}")
    elif explain and not tracker.disabled:
        note(f"W&B: {tracker.url}")
    exit_code = 1
    try:
        yield tracker
        exit_code = 0
    finally:
        tracker.finish(exit_code)


def _start(run: Run, mode: Any) -> wandb.Run:
    settings = wandb.Settings(
        console="off",  # Notes and errors can quote the data.
        save_code=False,
        disable_git=True,
        init_timeout=_TIMEOUT_SECONDS,
        finish_timeout=4 * _TIMEOUT_SECONDS,
    )
    name = run.folder.resolve().name
    return wandb.init(
        project=project_name(),
        id=run.facts()["id"],
        name=name,
        dir=run.folder,
        mode=mode,
        resume="allow" if mode == "online" else None,
        settings=settings,
    )


def bar_charts() -> dict[str, tuple[str, str]]:
    """The title and the value of each chart. A view without fixed groups would send the users' words."""
    charts = {name: (f"F1 by {view.title.lower()}", "f1") for name, view in VIEWS.items() if view.groups}
    return charts | {"error_classes": ("Error classes, %", "share")}


def log_test(tracker: wandb.Run, dataset: str, evaluation: Evaluation, *, examples: bool) -> None:
    """The scores, and a bar chart for each breakdown and for the error classes."""
    summary = evaluation.summary()
    logged: dict[str, Any] = {f"test/{name}": summary[name] for name in ("exact_match", "f1", "total")}
    logged["test/dataset"] = dataset
    tables = summary["breakdown"] | {"error_classes": summary["error_classes"]}
    for name, (title, value) in bar_charts().items():
        rows = [[group, scores["count"], scores[value]] for group, scores in tables[name].items()]
        logged[f"test/{name}"] = wandb.plot.bar(
            wandb.Table(["group", "count", value], rows), "group", value, title
        )
    if examples:
        worst = sorted(evaluation.results, key=lambda result: result.f1)[:_TABLE_ROWS]
        logged["test/examples"] = wandb.Table(
            ["id", "question", "gold", "prediction", "f1", "error_class", "passage"],
            [
                [
                    result.example.id,
                    result.example.question,
                    " | ".join(gold.text for gold in result.example.answers or ()),
                    result.prediction,
                    result.f1,
                    result.error_class,
                    result.example.context,
                ]
                for result in worst
            ],
        )
    tracker.log(logged)
