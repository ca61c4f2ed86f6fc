"""The default of several processes on a CPU."""

import contextlib
import os
import sys
import time

import psutil
import pytest
import torch

from qa_lightning.training.processes import process_count
from tests.support import QA, SAMPLE, rows_of, words

pytestmark = pytest.mark.usefixtures("workdir")


@pytest.mark.parametrize(
    ("cores", "batch_size", "steps", "expected"),
    [
        (1, 64, 999, 1),
        (2, 64, 999, 2),
        (6, 64, 999, 6),
        (12, 64, 999, 6),
        (16, 64, 999, 8),
        (16, 16, 999, 2),
        (16, 4, 999, 1),
        (2, 64, 20, 1),
    ],
)
def test_processes_share_the_cores_evenly_and_keep_a_useful_share_of_the_batch(
    cores, batch_size, steps, expected
):
    assert process_count(cores, batch_size, steps) == expected


@pytest.mark.skipif(
    sys.platform != "linux"
    or (psutil.cpu_count(logical=False) or 1) % 2
    or len(os.sched_getaffinity(0)) < 2
    or torch.cuda.is_available(),
    reason="needs Linux, an even number of cores and no GPU",
)
def test_a_long_run_gets_two_processes_that_listen_on_loopback_alone(workdir, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    data = f"--data.train {SAMPLE}/train.json --data.featurizer.vectors null --data.batch_size 16"
    short = "--trainer.max_epochs 20 --trainer.check_val_every_n_epoch 20 --model.reader.encoder.hidden 8"
    command = words(*QA, "fit", "--config", "baseline", *data.split(), *short.split(), "--run_dir", "run")
    listening = {}
    with psutil.Popen(command) as main:
        while len(listening) < 2 and main.poll() is None:
            with contextlib.suppress(psutil.Error):
                for process in [main, *main.children()]:
                    for connection in process.net_connections():
                        if connection.status == psutil.CONN_LISTEN:
                            listening.setdefault(process.pid, set()).add(connection.laddr.ip)
            time.sleep(0.1)
    assert main.returncode == 0
    assert list(listening.values()) == [{"127.0.0.1"}] * 2
    assert any(row["dev/f1"] for row in rows_of(workdir / "run"))
