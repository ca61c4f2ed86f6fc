"""The options of `qa fit`, on LightningCLI: every argument of the trainer, the module and the data."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from lightning.pytorch.cli import LightningArgumentParser, LightningCLI

from qa_lightning.corpus import OFFICIAL_FILES
from qa_lightning.training.data import QADataModule
from qa_lightning.training.module import QAModule
from qa_lightning.training.trainer import TRAINER_DEFAULTS, shorten_help, with_machine_defaults

_DESCRIPTION = "Train a reader. --config takes a file, or the name of a bundled config such as fast."
_RUN_OPTIONS = ("config", "run_dir", "resume", "trust")
_SOURCES = ("vectors", "character_vectors", "pipeline", "subwords")
_PATH_OPTIONS = ("init", "data.train", "data.dev", *(f"data.featurizer.{name}" for name in _SOURCES))


class FitCLI(LightningCLI):
    """Parses the options and builds the module and the data. The trainer waits for its run folder."""

    model: QAModule
    datamodule: QADataModule

    def __init__(self, args: Sequence[str]) -> None:
        super().__init__(
            QAModule,
            QADataModule,
            args=list(args),
            run=False,
            seed_everything_default=0,
            trainer_defaults=TRAINER_DEFAULTS | {"max_epochs": 3, "gradient_clip_val": 5.0},
            save_config_callback=None,
            auto_configure_optimizers=False,
            load_from_checkpoint_support=False,
            parser_kwargs={"prog": "qa fit", "description": _DESCRIPTION, "exit_on_error": False},
        )

    def add_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        parser.add_argument(
            "--run_dir", type=str | None, help="An empty folder for the run; by default a new one in runs/."
        )
        parser.add_argument(
            "--resume", nargs="?", metavar="DIR", help="Go on with an interrupted run, the newest by default."
        )
        parser.add_argument(
            "--init", type=str | None, metavar="MODEL", help="Fine-tune this model, such as default."
        )
        parser.add_argument(
            "--trust",
            action="append",
            metavar="CLASS",
            help="Allow --init a class from outside this package.",
        )
        parser.add_argument(
            "--checkpoint_seconds", type=float, default=120.0, help="Time between checkpoints."
        )
        shorten_help(parser, "max_epochs", "max_steps", "accumulate_grad_batches", "check_val_every_n_epoch")

    def instantiate_classes(self) -> None:
        for key in _PATH_OPTIONS:
            # A run must find its files from any working directory. An official name stays a name.
            source = self.config[key]
            if source and source not in OFFICIAL_FILES and Path(source).expanduser().exists():
                self.config[key] = str(Path(source).expanduser().resolve())
        self.config_init = self.parser.instantiate(self.config)
        self.model, self.datamodule = self.config_init.model, self.config_init.data
        self.datamodule.seed = int(self.config.seed_everything)

    def trainer_settings(self) -> dict[str, Any]:
        return with_machine_defaults(vars(self.config_init.trainer))

    def settings(self) -> dict[str, Any]:
        """The whole config with its defaults filled in, less the options that only pick the run folder."""
        settings = yaml.safe_load(self.parser.dump(self.config, skip_unset=False))
        return {key: value for key, value in settings.items() if key not in _RUN_OPTIONS}
