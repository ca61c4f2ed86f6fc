"""What the benchmarks share: the command under test, its memory, and the machine's description."""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from timeit import repeat

import numpy as np
import psutil
import torch

from qa_lightning.corpus import dump_squad, fetch, read_dataset
from qa_lightning.machine import autocast, default_precision

QA = [sys.executable, "-m", "qa_lightning"]


def run_measured(command: list[str]) -> list[float]:
    """Run a command. Returns the peak gigabytes that it and its children held in each sixth of its time."""
    samples = []
    process = psutil.Popen(command)
    while process.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            samples.append(sum(each.memory_info().rss for each in family))
        time.sleep(0.2)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return [round(float(part.max(initial=0)) / 1e9, 2) for part in np.array_split(np.array(samples), 6)]


def seconds(*args: object, repeats: int = 1) -> float:
    def once() -> float:
        start = time.perf_counter()
        subprocess.run([*QA, *map(str, args)], check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start

    return round(median(once() for _ in range(repeats)), 2)


def predicted(model: object, file: Path) -> dict[str, float]:
    """The scores of `qa predict` on a labelled file."""
    with tempfile.TemporaryDirectory() as folder:
        seconds("predict", file, "--model", model, "--output", answers := Path(folder, "answers.json"))
        scores = json.loads(subprocess.check_output([*QA, "score", file, answers, "--json"]))
    return {key: scores[key] for key in ("exact_match", "f1", "total")}


def write_articles(file: Path, *, every: int) -> Path:
    """Some of the articles of SQuAD's training set, as a file of their own."""
    examples = read_dataset(fetch("train-v1.1.json")).examples
    articles = list(dict.fromkeys(each.title for each in examples))[::every]
    file.write_text(dump_squad([each for each in examples if each.title in articles]), encoding="utf-8")
    return file


def matrix_rate(size: int = 4096) -> int:
    """GFLOP/s of a large matrix product on all cores, at the default precision."""
    matrix = torch.randn(size, size)
    with autocast("cpu"):
        took = median(repeat(lambda: matrix @ matrix, number=1, repeat=9))
    return round(2 * size**3 / took / 1e9)


def hardware() -> str:
    if torch.cuda.is_available():
        return f"{torch.cuda.device_count()} x {torch.cuda.get_device_name()}, {default_precision('cuda')}"
    threads = torch.get_num_threads()
    name = torch.cpu.get_capabilities()["cpu_name"]
    return f"{name}, {threads} core{'s' * (threads > 1)}, {default_precision('cpu')}"


def commit() -> str:
    if subprocess.check_output(["git", "status", "--porcelain", "qa_lightning", "configs"]):
        sys.exit(
            "A result names the commit that gave it: commit your changes to qa_lightning/ and configs/ first."
        )
    return subprocess.check_output(["git", "rev-parse", "--short=10", "HEAD"], text=True).strip()
