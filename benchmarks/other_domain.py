"""Readers on SQuADShifts' Amazon reviews, for results/amazon.json: `python -m benchmarks.other_domain FILE`.

It scores the newest runs of `fast` and `best` and the shipped reader, and then fine-tunes the last.
"""

import random
import sys
import tempfile
from pathlib import Path

from benchmarks.figures import save
from benchmarks.measuring import commit, hardware, predicted, seconds
from qa_lightning.corpus import dump_squad, read_dataset
from qa_lightning.records import Example
from qa_lightning.training.runs import newest_run

TRAINING_QUESTIONS = 2000


def split(examples: list[Example]) -> tuple[list[Example], list[Example]]:
    """Questions on randomly chosen passages, and all questions on the other passages."""
    passages = list(dict.fromkeys(each.context for each in examples))
    random.Random(0).shuffle(passages)
    rank = {passage: index for index, passage in enumerate(passages)}
    train = sorted(examples, key=lambda each: rank[each.context])[:TRAINING_QUESTIONS]
    return train, [each for each in examples if rank[each.context] > rank[train[-1].context]]


def fine_tuned(file: Path, scratch: Path) -> dict[str, object]:
    train, others, run = scratch / "train.json", scratch / "others.json", scratch / "run"
    for path, examples in zip((train, others), split(read_dataset(file).examples), strict=True):
        path.write_text(dump_squad(examples), encoding="utf-8")
    took = seconds("fit", "--init", "default", "--data.train", train, "--run_dir", run)
    return {"before": predicted("default", others), "after": predicted(run, others), "seconds": took}


if __name__ == "__main__":
    code, file = commit(), Path(sys.argv[1])
    models = {row: newest_run([f"configs/{row}.yaml"]).folder for row in ("fast", "best")}
    figures = {name: predicted(model, file) for name, model in (models | {"default": "default"}).items()}
    with tempfile.TemporaryDirectory() as folder:
        figures |= {"fine_tuning": fine_tuned(file, Path(folder)), "hardware": hardware(), "commit": code}
    save("amazon", figures)
