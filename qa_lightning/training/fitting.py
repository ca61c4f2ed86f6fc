"""`qa fit`: from options to a finished run folder."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import yaml
from lightning.pytorch.loggers import WandbLogger

from qa_lightning.console import note
from qa_lightning.corpus import dump_squad
from qa_lightning.inference.model import Model, checkpoint_vocabulary, load_checkpoint
from qa_lightning.records import UserError
from qa_lightning.storage import write_text
from qa_lightning.training.callbacks import Checkpoints, ExitOnSigterm, Monitor, WholeCheckpointIO
from qa_lightning.training.cli import FitCLI
from qa_lightning.training.csv_log import CSVLog
from qa_lightning.training.fine_tuning import fine_tuning_args, open_trainable, start_from
from qa_lightning.training.processes import with_cpu_processes
from qa_lightning.training.runs import RUNS, Run, config_names, new_folder, newest_run
from qa_lightning.training.tracking import STEP, tracked
from qa_lightning.training.trainer import (
    as_list,
    build_trainer,
    is_main_process,
    leave_process_group,
    set_up_process,
)


def fit(args: Sequence[str]) -> None:
    if not args:
        raise UserError("Name a model to train, as in: qa fit --config bidaf_cnn")
    set_up_process()
    options = _run_options(args)
    resumed = _run_to_resume(options)
    initial = open_trainable(options.init, options.trust) if options.init and not resumed else None
    base = ["--config", str(resumed.config)] if resumed else fine_tuning_args(initial) if initial else []
    cli = FitCLI([*base, *args])
    settings = cli.settings()
    if cli.config.init and not (resumed and resumed.checkpoint.exists()):
        start_from(initial or open_trainable(cli.config.init, options.trust), cli)
    if resumed:
        _require_same_recipe(resumed, settings)
    if resumed and resumed.model.exists():
        note(f"{resumed.folder} has finished already.")
    elif not is_main_process():  # Only the main process writes, so the others need no folder of their own.
        _train(cli, resumed or Run(RUNS), [], resume=resumed is not None)
    else:
        with (
            _resuming(resumed) if resumed else _starting(cli, options) as run,
            tracked(run, explain=True) as tracker,
        ):
            tracker.config.update(settings, allow_val_change=True)
            tracker.define_metric("*", step_metric=STEP)
            _train(cli, run, [WandbLogger(experiment=tracker)], resume=resumed is not None)
        note(f"Finished. Score it with: qa test --run_dir {run.folder}")


def _run_options(args: Sequence[str]) -> argparse.Namespace:
    """The options that pick the run. They are read first, because a resumed run brings its own config."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--resume", nargs="?", const="")
    parser.add_argument("-c", "--config", action="append", default=[])
    parser.add_argument("--run_dir")
    parser.add_argument("--init")
    parser.add_argument("--trust", action="append", default=[])
    return parser.parse_known_args(args)[0]


def _run_to_resume(options: argparse.Namespace) -> Run | None:
    if options.resume is None:
        return None
    folder = options.resume or options.run_dir
    run = Run(Path(folder).expanduser()) if folder else newest_run(options.config, prefer_unfinished=True)
    if (options.config or options.init) and not run.exists():  # One command starts a job and restarts it.
        return None
    run.require_run()
    return run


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
def _starting(cli: FitCLI, options: argparse.Namespace) -> Iterator[Run]:
    folder = (
        options.resume
        or cli.config.run_dir
        or new_folder("-".join(config_names(options.config)) or ("finetune" if options.init else "run"))
    )
    run = Run(Path(folder).expanduser())
    run.require_empty()  # Before the lock file is put there, and again once no other run can come in.
    with ExitStack() as after_unlocking, run.locked():
        run.require_empty()
        run.begin(options.config, yaml.safe_dump(cli.settings(), sort_keys=False))
        note(f"Run folder: {run.folder}")
        try:
            yield run
        except Exception:
            if not cli.model.global_step:  # Nothing was trained, and the user will want the folder again.
                after_unlocking.callback(run.discard)
            raise


def _train(cli: FitCLI, run: Run, loggers: list[WandbLogger], *, resume: bool) -> None:
    module, data, config = cli.model, cli.datamodule, cli.settings()

    def model() -> Model:
        return Model(
            module.reader,
            config["model"]["reader"],
            data.settings.featurizer,
            data.preparation.vocabulary,
            module.decoder,
        )

    def entry() -> dict[str, Any]:
        return model().checkpoint_entry() | {"train": data.preparation.fingerprint("train")}

    checkpoint = load_checkpoint(run.checkpoint) if resume and run.checkpoint.exists() else None
    if checkpoint:
        if checkpoint["qa_lightning"]["train"] != data.preparation.fingerprint("train"):
            raise UserError(
                f"{data.settings.train} has changed since this run began. Restore it, or start anew."
            )
        data.preparation.vocabulary = checkpoint_vocabulary(checkpoint)

    settings = cli.trainer_settings()
    settings["logger"] = [
        CSVLog(run.metrics, from_step=checkpoint["global_step"] if checkpoint else 0),
        *loggers,
        *as_list(settings["logger"]),
    ]
    settings["callbacks"] += [
        Monitor(),
        ExitOnSigterm(),
        Checkpoints(run.checkpoint, cli.config.checkpoint_seconds, entry),
    ]
    settings["plugins"] = [WholeCheckpointIO(), *as_list(settings["plugins"])]
    trainer = build_trainer(with_cpu_processes(settings, data))
    before = None
    try:
        if cli.config.init and not checkpoint:
            before = trainer.validate(module, datamodule=data, verbose=False)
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
    if before:
        after = trainer.validate(module, datamodule=data, verbose=False)
        if trainer.is_global_zero:
            name, old, new = data.preparation.dev_name, before[0]["dev/f1"], after[0]["dev/f1"]
            print(f"F1 on {name}: {old:.2f} before fine-tuning, {new:.2f} after")
    leave_process_group()
