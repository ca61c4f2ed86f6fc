"""`qa fit`: from options to a finished run folder."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from lightning.pytorch.loggers import WandbLogger

from qa_lightning.console import note
from qa_lightning.corpus import dump_squad
from qa_lightning.inference.model import Model, load_checkpoint
from qa_lightning.records import UserError
from qa_lightning.storage import write_text
from qa_lightning.training.callbacks import Checkpoints, Monitor, WholeCheckpointIO
from qa_lightning.training.cli import FitCLI
from qa_lightning.training.csv_log import CSVLog
from qa_lightning.training.runs import RUNS, Run, new_folder, newest_run
from qa_lightning.training.tracking import STEP, tracked
from qa_lightning.training.trainer import (
    as_list,
    build_trainer,
    is_main_process,
    leave_process_group,
    set_up_process,
)


def fit(args: Sequence[str]) -> None:
    set_up_process()
    resumed, args = _resumed_run(args)
    if resumed and resumed.model.exists():
        return note(f"{resumed.folder} has finished already.")
    cli = FitCLI(args)
    settings = cli.settings()
    if resumed:
        _require_same_recipe(resumed, settings)
    if not is_main_process():  # Only the main process writes, so the others need no folder of their own.
        return _train(cli, resumed or Run(RUNS), [], resume=resumed is not None)

    with _resuming(resumed) if resumed else _starting(cli) as run, tracked(run, explain=True) as tracker:
        tracker.config.update(settings, allow_val_change=True)
        tracker.define_metric("*", step_metric=STEP)
        _train(cli, run, [WandbLogger(experiment=tracker)], resume=resumed is not None)
    note(f"Finished. Score it with: qa test --run_dir {run.folder}")
    return None


def _resumed_run(args: Sequence[str]) -> tuple[Run | None, list[str]]:
    """The run that --resume names, and the arguments with that run's config put first."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--resume", nargs="?", const="")
    parser.add_argument("--run_dir")
    options, rest = parser.parse_known_args(args)
    if options.resume is None:
        return None, list(args)
    folder = options.resume or options.run_dir
    run = Run(Path(folder)) if folder else newest_run()
    if not run.exists() and any(arg.startswith(("--config", "-c")) for arg in rest):
        return None, [
            *rest,
            "--run_dir",
            str(run.folder),
        ]  # So one command can both start a job and restart it.
    run.facts()
    return run, ["--config", str(run.config), *rest]


def _require_same_recipe(run: Run, settings: dict[str, Any]) -> None:
    saved = FitCLI(["--config", str(run.config)]).settings()
    schedule = ("max_epochs", "max_steps", "limit_train_batches", "accumulate_grad_batches")
    changed = [key for key in ("seed_everything", "model", "data") if saved[key] != settings[key]]
    changed += [f"trainer.{key}" for key in schedule if saved["trainer"][key] != settings["trainer"][key]]
    if changed:
        raise UserError(
            f"A resumed run keeps its settings, but these differ: {', '.join(changed)}. Start a new run."
        )


@contextmanager
def _resuming(run: Run) -> Iterator[Run]:
    with run.locked():
        note(f"Resuming {run.folder}")
        yield run


@contextmanager
def _starting(cli: FitCLI) -> Iterator[Run]:
    names = cli.config_names()
    run = Run(
        Path(cli.config.run_dir).expanduser() if cli.config.run_dir else new_folder("-".join(names) or "run")
    )
    run.require_empty()
    with run.locked():
        run.require_empty()
        run.begin(names, yaml.safe_dump(cli.settings(), sort_keys=False))
        note(f"Run folder: {run.folder}")
        try:
            yield run
        except UserError:
            if not cli.model.global_step:  # Nothing was trained, and the user will want the folder again.
                run.discard()
            raise


def _train(cli: FitCLI, run: Run, loggers: list[WandbLogger], *, resume: bool) -> None:
    module, data, config = cli.model, cli.datamodule, cli.settings()

    def model() -> Model:
        return Model(
            module.reader,
            config["model"]["reader"],
            data.settings.featurizer,
            data.vocabulary,
            module.decoder,
        )

    def entry() -> dict[str, Any]:
        return model().checkpoint_entry() | {"train": data.preparation.fingerprint("train")}

    checkpoint = load_checkpoint(run.checkpoint) if resume and run.checkpoint.exists() else None
    if checkpoint and checkpoint["qa_lightning"]["train"] != data.preparation.fingerprint("train"):
        raise UserError(
            f"{data.settings.train} has changed since this run began. Restore it, or start a new run."
        )

    settings = cli.trainer_settings()
    settings["logger"] = [
        CSVLog(run.metrics, from_step=checkpoint["global_step"] if checkpoint else 0),
        *loggers,
        *as_list(settings["logger"]),
    ]
    settings["callbacks"] += [
        Monitor(),
        Checkpoints(run.checkpoint, cli.config.checkpoint_seconds, entry),
    ]
    settings["plugins"] = [WholeCheckpointIO(), *as_list(settings["plugins"])]
    trainer = build_trainer(settings)
    try:
        trainer.fit(
            module, datamodule=data, ckpt_path=run.checkpoint if checkpoint else None, weights_only=True
        )
    except SystemExit:  # Lightning's answer to Ctrl-C and SIGTERM, the latter with a status of success.
        raise SystemExit(
            f"Interrupted. Go on with: qa fit --resume {run.folder}" if trainer.is_global_zero else 1
        ) from None
    trainer.save_checkpoint(run.checkpoint, weights_only=False)
    if trainer.is_global_zero:
        if data.preparation.holds_out:
            write_text(run.held_out, dump_squad(data.preparation.examples("dev")))
        model().save(run.model)
    leave_process_group()
