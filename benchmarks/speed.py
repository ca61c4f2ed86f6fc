"""Times the commands on SQuAD, and training beside AllenNLP's. Run it on a quiet machine: `make bench`."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import harmonic_mean, median

from benchmarks.measuring import QA, hardware, run_measured
from qa_lightning.corpus import fetch

CONFIG = ["--config", "configs/bidaf_cnn.yaml"]
EPOCHS, STEPS = 4, 150


def seconds(*args: object, repeats: int = 3) -> float:
    def once() -> float:
        start = time.perf_counter()
        subprocess.run([*QA, *map(str, args)], check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start

    return round(median(once() for _ in range(repeats)), 2)


def main(allennlp_python: str, scratch: Path) -> None:
    os.environ["QA_CACHE_DIR"] = str(scratch / "cache")
    train, dev, run = fetch("train-v1.1.json"), fetch("dev-v1.1.json"), scratch / "run"
    times = {
        "prepare, cold": seconds("prepare", *CONFIG, repeats=1),
        "prepare, warm": seconds("prepare", *CONFIG),
    }

    peer = subprocess.check_output([allennlp_python, "benchmarks/allennlp_bidaf.py", train], text=True)
    short = (
        f"--trainer.max_epochs {EPOCHS} --trainer.limit_train_batches {STEPS} --trainer.limit_val_batches 5"
    )
    memory = run_measured([*QA, "fit", *CONFIG, *short.split(), "--run_dir", str(run)])
    with (run / "metrics.csv").open() as file:
        rates = [row["train/questions_per_second"] for row in csv.DictReader(file)]

    times["test"] = seconds("test", "--run_dir", run, repeats=1)
    times["score"] = seconds("score", dev, run / "test/dev-v1.1/predictions.json")
    times["report"] = seconds("report", run, "--output", scratch / "report.html")
    times["inspect"] = seconds("inspect", dev)
    times["--help"] = seconds("--help")
    figures = {
        "hardware": hardware(),
        "questions_per_second": {
            "bidaf_cnn": round(harmonic_mean(float(rate) for rate in rates if rate), 1),
            "AllenNLP": round(float(peer.split()[-2]), 1),
        },
        "gigabytes_by_sixth_of_the_run": memory,
        "report_megabytes": round((scratch / "report.html").stat().st_size / 1e6, 1),
        "seconds": times,
    }
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], Path(folder))
