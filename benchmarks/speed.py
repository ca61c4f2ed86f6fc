"""Timings, for results/speed/. Run it on a quiet machine: `make bench [PARTS="training rows"]`."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import harmonic_mean, median
from unittest.mock import patch

import numpy as np
import yaml

from benchmarks import answering as answers
from benchmarks.figures import save
from benchmarks.measuring import QA, commit, hardware, matrix_rate, run_measured, seconds, write_articles
from benchmarks.score_tables import PUBLISHED
from qa_lightning.corpus import dump_squad, fetch, read_dataset
from qa_lightning.features.preparation import Preparation
from qa_lightning.features.settings import DataSettings
from qa_lightning.machine import default_precision

PEERS = Path("benchmarks/.peers")
TRANSFORMERS = PEERS / "pipeline/bin/python"
DISTILBERT = "distilbert/distilbert-base-cased-distilled-squad"
RATE = "train/questions_per_second"
BIDAF = ["--config", "bidaf_cnn"]


def logged(run: Path, key: str) -> list[float]:
    with (run / "metrics.csv").open() as file:
        return [float(row[key]) for row in csv.DictReader(file) if row.get(key)]


def fit(run: Path, *options: object) -> dict[str, object]:
    """A `qa fit` process with a warm cache. The rate covers all its training steps."""
    options = [str(option) for option in options]
    seconds("prepare", *options)
    start = time.perf_counter()
    memory = run_measured([*QA, "fit", *options, "--run_dir", str(run)])
    whole = time.perf_counter() - start
    rates, scores = logged(run, RATE), logged(run, "dev/f1")
    return {
        "questions_per_second": round(harmonic_mean(rates), 1),
        "seconds": round(whole, 1),
        "gigabytes": max(memory),
        **({"f1": round(scores[-1], 2)} if scores else {}),
    }


def steps(count: int) -> list[object]:
    return ["--trainer.max_steps", count, "--trainer.limit_val_batches", 0]


def measured(*args: object) -> dict[str, float]:
    return json.loads(
        subprocess.check_output([sys.executable, "-m", "benchmarks.answering", *map(str, args)])
    )


def commands(scratch: Path) -> dict[str, object]:
    dev, run = fetch("dev-v1.1.json"), scratch / "run"
    with patch.dict(os.environ, QA_CACHE_DIR=str(scratch / "cache")):
        times = {"prepare, cold": seconds("prepare", *BIDAF)}
        times["prepare, warm"] = seconds("prepare", *BIDAF, repeats=3)
    times["fit, one step"] = fit(run, *BIDAF, *steps(1))["seconds"]
    times["test"] = seconds("test", "--run_dir", run)
    times["ask"] = seconds("ask", "Who?", "--context", "Mira keeps bees.", "--model", run, repeats=3)
    times["score"] = seconds("score", dev, run / "test/dev-v1.1/predictions.json", repeats=3)
    times["report"] = seconds("report", run, "--output", scratch / "report.html", repeats=3)
    times["inspect"] = seconds("inspect", dev, repeats=3)
    times["--help"] = seconds("--help", repeats=3)
    return {"seconds": times, "report_megabytes": round((scratch / "report.html").stat().st_size / 1e6, 1)}


def mean_passage_tokens() -> float:
    return round(float(np.diff(Preparation(DataSettings()).tokens("train")["passage"]).mean()), 1)


def allennlp() -> dict[str, float]:
    peer = [PEERS / "allennlp/bin/python", "benchmarks/allennlp_bidaf.py", fetch("train-v1.1.json")]
    return {"questions_per_second": round(float(subprocess.check_output(peer).split()[-2]), 1)}


def training(scratch: Path) -> dict[str, object]:
    short_epochs = ["--trainer.limit_train_batches", 40, "--trainer.limit_val_batches", 0]
    return {
        "AllenNLP": allennlp(),
        "bidaf_cnn": fit(scratch / "processes", *BIDAF, *steps(200)),
        "bidaf_cnn, one process": fit(scratch / "threads", *BIDAF, *steps(100), "--trainer.devices", 1),
        "bidaf_cnn, with excerpts": fit(scratch / "excerpts", *BIDAF, *short_epochs),
        "fast": [
            fit(scratch / f"fast-{seed}", "--config", "fast", "--seed_everything", seed) for seed in range(3)
        ],
        "limit": {"gflops": matrix_rate(), "passage_tokens": mean_passage_tokens()},
    }


def old_pipeline() -> dict[str, float]:
    examples = answers.sample()
    request = json.dumps([DISTILBERT, [[each.question, each.context] for each in examples]])
    peer = [TRANSFORMERS, "benchmarks/old_pipeline.py"]
    texts, times = json.loads(subprocess.check_output(peer, input=request, text=True))
    return {
        "questions_per_second": round(len(times) / sum(times), 1),
        "milliseconds": round(1000 * median(times), 1),
        "sample_f1": answers.f1(examples, texts),
    }


def beside_the_pipeline(models: dict[str, object], rounds: int) -> dict[str, object]:
    """All take turns, and each figure is a median, so that a slow minute of the machine decides no ratio."""
    runs = defaultdict(list)
    for _ in range(rounds):
        runs["pipeline"].append(old_pipeline())
        for name, path in models.items():
            runs[name].append(measured("throughput", path) | measured("latency", path))
    medians = {name: {key: median(run[key] for run in own) for key in own[0]} for name, own in runs.items()}
    return {"pipeline": medians.pop("pipeline"), "readers": medians, "rounds": runs}


def answering(scratch: Path) -> dict[str, object]:
    if not (fast := scratch / "fast-0").exists():
        fit(fast, "--config", "fast")
    models: dict[str, object] = {}
    for name, model in {"default": "default", "fast": fast}.items():
        seconds("export", "--model", model, "--output", exported := scratch / f"{name}-exported")
        models |= {name: model, f"{name}, exported": exported}
    return beside_the_pipeline(models, rounds=3)


def distilbert(scratch: Path) -> dict[str, object]:
    return beside_the_pipeline({"DistilBERT": DISTILBERT}, rounds=1)


def transformer_training(scratch: Path) -> dict[str, object]:
    config = yaml.safe_load(Path("configs/transformer_small.yaml").read_bytes())
    rows = [
        [each.question, each.context, gold.start, gold.start + len(gold.text)]
        for each in read_dataset(fetch("train-v1.1.json")).examples[::1000][:84]
        for gold in each.answers[:1]
    ]
    request = json.dumps([config["data"]["featurizer"]["subwords"], rows])
    usual = subprocess.check_output(
        [TRANSFORMERS, "benchmarks/usual_fine_tuning.py"], input=request, text=True
    )
    return {
        "usual": {"questions_per_second": round(float(usual), 2)},
        "ours": fit(scratch / "transformer", "--config", "transformer_small", *steps(50)),
    }


def documents(scratch: Path) -> dict[str, object]:
    return {
        "words": {words: measured("document", "default", words) for words in (10_000, 100_000, 1_000_000)}
    }


def rows(scratch: Path) -> dict[str, object]:
    """One epoch on every 25th article, which is too short a run for excerpts or several processes."""
    train = write_articles(scratch / "articles.json", every=25)
    data = ["--data.train", train, "--trainer.max_epochs", 1, "--trainer.limit_val_batches", 0]

    def row(name: str) -> dict[str, object]:
        trained = fit(scratch / name, "--config", name, *data)
        return trained | {"answering": measured("throughput", scratch / name, 1000)["questions_per_second"]}

    return {"rows": {name: row(name) for name in PUBLISHED}}


def scale(scratch: Path) -> dict[str, object]:
    """SQuAD ten times over, each copy's texts marked so that none is shared."""
    squad, sizes = read_dataset(fetch("train-v1.1.json")).examples, {}
    for copies in (1, 10):
        marked = [
            replace(each, id=f"{each.id}-{n}", question=f"{each.question} {n}", context=f"{each.context} {n}")
            for n in range(copies)
            for each in squad
        ]
        (file := scratch / f"{copies}.json").write_text(dump_squad(marked), encoding="utf-8")
        options = [*BIDAF, "--data.train", file, "--data.dev", "dev-v1.1.json"]
        with patch.dict(os.environ, QA_CACHE_DIR=str(scratch / "cache")):
            prepare = seconds("prepare", *options)
            sizes[len(marked)] = fit(scratch / f"{copies}", *options, *steps(200)) | {"prepare": prepare}
    return {"sizes": sizes}


if __name__ == "__main__":
    every = (commands, training, transformer_training, answering, distilbert, documents, rows, scale)
    parts = {part.__name__: part for part in every}
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            figures = {"hardware": hardware(), "commit": commit()} | parts[name](Path(folder))
            save(f"speed/{name}-{default_precision('cpu')}", figures)
