"""Runs that are killed, run out of disk, or are spread over several processes."""

import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from lightning import Callback

from tests.support import CONFIGS, QA, ROOT, SAMPLE, fit_args, qa, read_json, refusal, rows_of, words

pytestmark = pytest.mark.usefixtures("workdir")

THREE_EPOCHS = ["--trainer.max_epochs", 3, "--trainer.log_every_n_steps", 1, "--checkpoint_seconds", 0]


def weights(run):
    return (run / "model/weights.safetensors").read_bytes()


def history(run):
    return [(row["step"], row["train/loss"], row["dev/f1"]) for row in rows_of(run)]


class Crash(Callback):
    """Stops a run once, before the step that a file in the working directory names."""

    def on_train_batch_start(self, trainer, *args):
        if (order := Path(f"crash-{trainer.global_step}")).exists():
            order.unlink()
            raise InterruptedError


CRASHING = ["--trainer.callbacks+", f"{__name__}.Crash"]


@pytest.mark.parametrize(
    "row_and_options", [["bidaf_original"], ["baseline", "--trainer.accumulate_grad_batches", 2]]
)
def test_a_run_resumed_at_any_step_ends_as_an_unbroken_one(row_and_options, workdir):
    args = fit_args(*row_and_options, *THREE_EPOCHS, *CRASHING, "--data.batch_size", 2)
    qa(*args, "--run_dir", "unbroken")
    steps = [1, 2, 3, 5, 6, 8]  # Within epochs and at their edges.
    for step in steps:
        (workdir / f"crash-{step}").touch()
    refusal(*args, "--run_dir", "broken")
    for _ in steps[1:]:
        refusal("fit", "--resume")
    qa("fit", "--resume")
    assert weights(workdir / "broken") == weights(workdir / "unbroken")
    assert history(workdir / "broken") == history(workdir / "unbroken")


def test_sigkill_and_a_full_disk_leave_a_run_that_the_same_command_finishes(workdir):
    args = fit_args("baseline", *THREE_EPOCHS)
    qa(*args, "--run_dir", "unbroken")
    command = words(*QA, *args, "--resume", "broken")

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    full = subprocess.run(command, preexec_fn=fill_disk, capture_output=True, text=True)
    assert (full.returncode, full.stderr.splitlines()[-1]) == (1, "qa fit: [Errno 27] File too large")
    assert not list(workdir.glob("broken/checkpoints/*"))

    with subprocess.Popen(command) as process:
        while process.poll() is None and not (workdir / "broken/checkpoints/last.ckpt").exists():
            time.sleep(0.005)
        process.kill()
    assert not (workdir / "broken/model").exists()

    qa(*args, "--resume", "broken")
    assert weights(workdir / "broken") == weights(workdir / "unbroken")


def test_resuming_with_other_settings_or_data_is_refused(workdir):
    shutil.copy(SAMPLE / "train.json", "mine.json")
    (workdir / "crash-2").touch()
    refusal(*fit_args("baseline", *THREE_EPOCHS, *CRASHING, "--data.train", "mine.json"))
    assert "trainer.max_epochs" in refusal("fit", "--resume", "--trainer.max_epochs", 9)
    qa(*fit_args("baseline_cnn", "--run_dir", "finished"))
    assert "model" in refusal(*fit_args("baseline", "--resume", "finished"))
    shutil.copy(SAMPLE / "dev.json", "mine.json")
    assert "has changed" in refusal("fit", "--resume")


def test_two_processes_train_and_score_each_question_once(workdir):
    processes = ["--trainer.accelerator", "cpu", "--trainer.devices", 2]
    args = fit_args("baseline", "--config", CONFIGS / "overlays/distributed.yaml", *processes)
    subprocess.run(words(*QA, *args), check=True, timeout=200)
    (run,) = workdir.glob("runs/*")
    qa("test")
    validated = next(row for row in rows_of(run) if row["dev/f1"])
    assert float(validated["dev/f1"]) == pytest.approx(
        read_json(run / "test/dev/metrics.json")["f1"], abs=1e-4
    )

    # A passage of one token can only be answered with that token.
    (workdir / "three.csv").write_text("context,question,answer\nBo,Who?,Bo\nAna,Who?,Cy\nJon,Who?,Cy\n")
    subprocess.run(words(*QA, "test", "--data.dev", "three.csv", *processes), check=True, timeout=200)
    metrics = read_json(run / "test/three/metrics.json")
    assert (metrics["total"], metrics["exact_match"]) == (3, pytest.approx(100 / 3))


class Terminate(Callback):
    def on_train_batch_start(self, trainer, *args):
        if trainer.is_global_zero and trainer.global_step == 2:
            signal.raise_signal(signal.SIGTERM)


def test_sigterm_within_a_step_stops_two_processes():
    processes = ["--trainer.accelerator", "cpu", "--trainer.devices", 2]
    args = fit_args("baseline", *processes, "--trainer.callbacks+", f"{__name__}.Terminate")
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    ended = subprocess.run(words(*QA, *args), env=environment, capture_output=True, text=True, timeout=200)
    assert ended.returncode == 1
    assert "Go on with: qa fit --resume" in ended.stderr
