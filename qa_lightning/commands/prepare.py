"""`qa prepare`. It reads only a config's `data` section, so that it need not import torch or Lightning."""

from jsonargparse import SUPPRESS, ArgumentParser

from qa_lightning.console import note
from qa_lightning.features.cache import cache_dir
from qa_lightning.features.preparation import Preparation
from qa_lightning.features.settings import DataSettings


def main(args: list[str]) -> None:
    parser = ArgumentParser(
        prog="qa prepare",
        description="Download data and cache features without training.",
        exit_on_error=False,
    )
    parser.add_argument(
        "-c", "--config", action="config", help="A config of `qa fit`. Later ones add to earlier ones."
    )
    parser.add_class_arguments(DataSettings, "data")
    for section in ("model", "trainer", "seed_everything", "checkpoint_seconds", "init"):
        parser.add_argument(f"--{section}", type=dict | float | str | None, help=SUPPRESS)
    Preparation(parser.instantiate(parser.parse_args(args)).data).prepare()
    note(f"The cache is in {cache_dir()}")
