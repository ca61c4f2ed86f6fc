"""`qa test`: find a trained reader, answer a labelled file with it, and score the answers."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml
from jsonargparse import Namespace
from lightning import Trainer
from lightning.pytorch.cli import LightningArgumentParser

from qa_lightning.analysis import print_scores, save_test
from qa_lightning.console import note
from qa_lightning.corpus import Columns, dump_squad
from qa_lightning.inference.opening import model_path, open_model
from qa_lightning.records import Example, UserError
from qa_lightning.training.data import QADataModule
from qa_lightning.training.module import QAModule
from qa_lightning.training.runs import Run, new_folder, newest_run
from qa_lightning.training.tracking import log_test, tracked
from qa_lightning.training.trainer import (
    TRAINER_DEFAULTS,
    build_trainer,
    leave_process_group,
    set_up_process,
    shorten_help,
    with_machine_defaults,
)


def test(args: Sequence[str]) -> None:
    set_up_process()
    parser = _parser()
    options = parser.parse_args(list(args))
    source, run = _find_reader(options)
    settings = _data_settings(options, run)
    model = open_model(options.model if options.model and not run else source, options.trust)
    decoder_changes = {name: value for name, value in vars(options.decoder).items() if value is not None}

    module = QAModule(lambda inputs: model.reader, replace(model.decoder, **decoder_changes))
    data = QADataModule(**settings, featurizer=model.featurizer)
    data.preparation.vocabulary = model.vocabulary
    trainer = build_trainer(with_machine_defaults(vars(parser.instantiate(options).trainer)))
    if trainer.is_global_zero:
        note(f"Testing {source}")
    trainer.test(module, datamodule=data, verbose=False)
    leave_process_group()
    if not trainer.is_global_zero:
        return

    # Results of other weights, of another decoder or on part of the set must not replace the run's own.
    variant = [source.stem] if run and source not in (run.model, run.checkpoint) else []
    variant += [f"{key}={value}" for key, value in decoder_changes.items()]
    variant += ["partial"] if len(module.answers) < len(data.dev.examples) else []
    home = run.folder if run else new_folder(f"test-{source.resolve().stem}")
    folder = _own_folder(home / "test" / "-".join([data.preparation.dev_name, *variant]), data.dev.examples)
    evaluation = save_test(
        folder,
        data.dev.examples,
        module.answers,
        name=home.resolve().name,
        metrics_csv=run.metrics if run else None,
    )
    print_scores(evaluation)
    note(f"Predictions, metrics and report.html are in {folder}")
    if run:
        with tracked(run, explain=False) as tracker:
            log_test(tracker, folder.name, evaluation, examples=options.wandb_examples)


def _parser() -> LightningArgumentParser:
    parser = LightningArgumentParser(
        prog="qa test",
        exit_on_error=False,
        description="Score a trained reader: by default, the newest run's.",
    )
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--run_dir", metavar="DIR", help="A run folder.")
    which.add_argument(
        "--config", dest="configs", action="append", metavar="YAML", help="The newest run of this config."
    )
    which.add_argument("--ckpt_path", metavar="FILE", help="A checkpoint.")
    which.add_argument(
        "--model", metavar="MODEL", help="default, a run, model or exported folder, or a Hugging Face model."
    )
    parser.add_argument(
        "--data.dev", metavar="FILE", help="The labelled file; by default, the run's own dev set."
    )
    parser.add_class_arguments(Columns, "data.columns", instantiate=False)
    parser.add_argument("--decoder.max_answer_tokens", type=int | None, help="Replaces the model's setting.")
    parser.add_argument("--decoder.separate_argmax", type=bool | None, help="Replaces the model's setting.")
    parser.add_argument("--decoder.no_answer_margin", type=float | None, help="Replaces the model's setting.")
    parser.add_argument(
        "--trust",
        action="append",
        default=[],
        metavar="CLASS",
        help="Allow a class from outside this package.",
    )
    parser.add_argument(
        "--wandb_examples", action="store_true", help="Send W&B a table with passages, questions and answers."
    )
    parser.add_lightning_class_args(Trainer, "trainer")
    parser.set_defaults({f"trainer.{name}": value for name, value in TRAINER_DEFAULTS.items()})
    shorten_help(parser)
    return parser


def _find_reader(options: Namespace) -> tuple[Path, Run | None]:
    """The model folder or checkpoint to score, and the run that it belongs to."""
    if options.ckpt_path:
        path = Path(options.ckpt_path).expanduser()
        run = Run(path.parent / "..") if path.parent.name in ("", "..") else Run(path.parent.parent)
        return path, run if run.exists() else None
    if options.model and not Run(path := model_path(options.model)).exists():
        return path, run if (run := Run(path.parent)).exists() and path.exists() else None
    folder = options.run_dir or options.model
    run = Run(Path(folder).expanduser()) if folder else newest_run(options.configs or [])
    run.require_run()
    if not run.model.exists():
        raise UserError(f"{run.folder} has not finished training. Go on with: qa fit --resume {run.folder}")
    return run.model, run


def _data_settings(options: Namespace, run: Run | None) -> dict[str, Any]:
    """The file that the user names, or else the run's own dev set, read as it was in training."""
    if options.data.dev:
        return {"dev": options.data.dev, "columns": Columns(**vars(options.data.columns))}
    if not run:
        raise UserError("This model is in no run folder, so name the file to score it on: --data.dev FILE")
    saved = yaml.safe_load(run.config.read_text(encoding="utf-8"))["data"]
    if run.held_out.exists():
        return {"dev": str(run.held_out)}
    return {"train": saved["train"], "dev": saved["dev"], "columns": Columns(**saved["columns"])}


def _own_folder(folder: Path, examples: Sequence[Example]) -> Path:
    """Another folder, if this one holds the results on another data set of the same name."""
    gold, earlier = dump_squad(examples).encode(), folder / "gold.json"
    taken = earlier.exists() and earlier.read_bytes() != gold
    return folder.with_name(f"{folder.name}-{zlib.crc32(gold):08x}") if taken else folder
