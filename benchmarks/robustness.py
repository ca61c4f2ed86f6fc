"""Interruptions and several processes: `python -m benchmarks.robustness kills`, `nodes` or `scores RUN`."""

import json
import os
import random
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.measuring import QA

KILLS, LAUNCHES = 20, 5
CONFIG = ["--config", "configs/bidaf_cnn.yaml", "--data.train", "qa_lightning/sample/train.json"]
FIT = ["fit", *CONFIG, "--data.batch_size", "8", "--trainer.max_epochs", "2", "--checkpoint_seconds", "1"]
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def kills(scratch: Path) -> bool:
    """Each trial starts with an empty cache, and ends with the weights of an unbroken run or fails."""
    os.environ["QA_CACHE_DIR"] = str(cache := scratch / "cache")
    commands = {
        "prepare": [*QA, "prepare", *CONFIG],
        "fit": [*QA, *FIT, "--resume", str(run := scratch / "run")],
    }
    durations = {}
    for verb, command in commands.items():
        shutil.rmtree(cache, ignore_errors=True)
        start = time.perf_counter()
        subprocess.run(command, check=True, **QUIET)
        durations[verb] = time.perf_counter() - start
    unbroken = (run / "model/weights.safetensors").read_bytes()

    chance, outcomes = random.Random(0), []
    while len(outcomes) < KILLS:
        for folder in (cache, run):
            shutil.rmtree(folder, ignore_errors=True)
        verb = "prepare" if len(outcomes) % 4 == 0 else "fit"
        moment = chance.uniform(0, durations[verb])
        try:
            subprocess.run(commands[verb], timeout=moment, **QUIET)  # A timeout sends SIGKILL.
            continue
        except subprocess.TimeoutExpired:
            state = "a checkpoint" if (run / "checkpoints/last.ckpt").exists() else "no checkpoint"
        finished = subprocess.run(commands["fit"], **QUIET).returncode == 0
        outcomes.append(finished and (run / "model/weights.safetensors").read_bytes() == unbroken)
        print(
            f"{verb} killed at {moment:.1f} s with {state}: {'same weights' if outcomes[-1] else 'FAILED'}",
            flush=True,
        )
    return all(outcomes)


def nodes(scratch: Path) -> bool:
    """Two torchrun nodes on loopback, each with a cache of its own."""
    outcomes = []
    for launch in range(LAUNCHES):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        torchrun = f"-m torch.distributed.run --nnodes 2 --master-addr 127.0.0.1 --master-port {port}".split()
        options = f"-c configs/overlays/distributed.yaml --trainer.num_nodes 2 --run_dir {scratch}/{launch}"
        processes = [
            subprocess.Popen(
                [
                    sys.executable,
                    *torchrun,
                    "--node-rank",
                    str(node),
                    "-m",
                    "qa_lightning",
                    *FIT,
                    *options.split(),
                ],
                env=os.environ | {"QA_CACHE_DIR": str(scratch / f"cache-{node}"), "GLOO_SOCKET_IFNAME": "lo"},
                **QUIET,
            )
            for node in range(2)
        ]
        statuses = [process.wait(timeout=300) for process in processes]
        outcomes.append(statuses == [0, 0] and (scratch / str(launch) / "model").exists())
        print(f"two nodes: exit statuses {statuses}", flush=True)
    return all(outcomes)


def scores(run: Path) -> bool:
    """A finished run's checkpoint, scored by one, two and three processes."""
    results = set()
    for devices in "123":
        command = ["test", "--ckpt_path", str(run / "checkpoints/last.ckpt"), "--trainer.devices", devices]
        subprocess.run([*QA, *command, "--trainer.accelerator", "cpu"], check=True, **QUIET)
        metrics = json.loads(max(run.glob("test/*/metrics.json"), key=os.path.getmtime).read_bytes())
        results.add(result := (metrics["exact_match"], metrics["f1"], metrics["total"]))
        print(f"{devices} processes: EM, F1 and questions {result}", flush=True)
    return len(results) == 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        check = {"kills": kills, "nodes": nodes, "scores": scores}[sys.argv[1]]
        sys.exit(0 if check(Path([*sys.argv[2:], temporary][0])) else 1)
