"""Every config's training rate on a GPU, for results/gpu/rates.json: `python -m benchmarks.gpu`."""

import sys
import tempfile
from pathlib import Path

import torch

from benchmarks.figures import save
from benchmarks.measuring import commit, hardware, seconds, write_articles
from benchmarks.score_tables import PUBLISHED
from benchmarks.speed import RATE, logged

# Two epochs on whole passages, each logged once. The first pays for the start of CUDA.
EPOCHS = ["--trainer.max_epochs", 2, "--trainer.log_every_n_steps", 1000, "--data.excerpt_share", 0]


def options(name: str, train: Path) -> list[object]:
    return ["--config", name, "--data.train", train, "--data.featurizer.frequent_words", 0, *EPOCHS]


def rates(scratch: Path) -> dict[str, int]:
    train = write_articles(scratch / "articles.json", every=25)

    def rate(name: str) -> int:
        seconds("fit", *options(name, train), "--run_dir", scratch / name)
        return round(logged(scratch / name, RATE)[-1])

    return {name: rate(name) for name in [*PUBLISHED, "transformer_small", "transformer"]}


if __name__ == "__main__":
    if not torch.cuda.is_available():
        sys.exit("This needs a CUDA GPU.")
    with tempfile.TemporaryDirectory() as folder:
        figures = {"hardware": hardware(), "commit": commit(), "rates": rates(Path(folder))}
    save("gpu/rates", figures)
