"""Short runs of `best`, each with one change, for results/ablations/: `python -m benchmarks.ablations`."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

from benchmarks.figures import save
from benchmarks.measuring import QA, commit, hardware, write_articles
from qa_lightning.analysis.runs import load_test

READER = "model.reader.init_args"
# A fifth of the questions needs smaller batches for as many steps.
SHORT_RUN = {
    "data.batch_size": 64,
    "data.excerpt_share": 0.8,
    "trainer.max_epochs": 10,
    "trainer.limit_val_batches": 0,
    "model.optimizer.init_args": {"lr": 0.005, "decay": 0.2},
}
CHANGES = {
    "none": {},
    "narrow": {f"{READER}.mixer.init_args.width": 128},
    "no_joint_attention": {f"{READER}.attention": [{"class_path": "qa_lightning.nn.Fusion"}]},
    "no_hiding": {f"{READER}.embeddings.0.init_args": {}},
    "no_overlap_reward": {"model.overlap_reward": 0},
    "no_excerpts": {"data.excerpt_share": 0, "trainer.max_epochs": 5},
}


def changed_config(changes: dict[str, object]) -> dict:
    config = yaml.safe_load(Path("configs/best.yaml").read_text(encoding="utf-8"))
    for path, value in changes.items():
        *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
        section = config
        for key in parents:
            section = section[key]
        section[last] = value
    return config


def ablate(name: str, scratch: Path) -> dict[str, object]:
    code, config, run = commit(), scratch / "config.yaml", scratch / name
    files = {"data.train": str(write_articles(scratch / "train.json", every=5)), "data.dev": "dev-v1.1.json"}
    config.write_text(yaml.safe_dump(changed_config(SHORT_RUN | files | CHANGES[name])), encoding="utf-8")
    subprocess.run([*QA, "prepare", "--config", config], check=True)
    start = time.perf_counter()
    subprocess.run([*QA, "fit", "--config", config, "--run_dir", run], check=True)
    minutes = round((time.perf_counter() - start) / 60, 1)
    subprocess.run([*QA, "test", "--run_dir", run], check=True)
    evaluation = load_test(run / "test/dev-v1.1").evaluation
    scores = {"exact_match": evaluation.exact_match, "f1": evaluation.f1}
    return scores | {"minutes": minutes, "hardware": hardware(), "commit": code}


if __name__ == "__main__":
    for name in sys.argv[1:] or CHANGES:
        with tempfile.TemporaryDirectory() as folder:
            figures = ablate(name, Path(folder))
        save(f"ablations/{name}", figures)
