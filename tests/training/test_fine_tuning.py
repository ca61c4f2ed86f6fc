import re
import shutil

import pytest
import yaml

from tests.support import ROOT, SAMPLE, qa, read_json, refusal
from tests.training.test_interruptions import CRASHING, weights

ON_SAMPLE = ["--data.train", SAMPLE / "dev.json", "--data.dev", SAMPLE / "dev.json"]


@pytest.fixture(autouse=True)
def _trained_run(workdir):
    shutil.copytree(ROOT / "tests/fixtures/format-1/run", workdir / "trained")


def test_it_needs_no_config_and_prints_the_scores_before_and_after(workdir, capsys):
    qa(
        "fit",
        "--init",
        "trained",
        "--data.train",
        SAMPLE / "train.json",
        "--resume",
        "run",
        "--trainer.max_steps",
        8,
    )
    before, after = re.fullmatch(
        r"F1 on held-out: (\S+) before .*, (\S+) after\n", capsys.readouterr().out
    ).groups()
    qa("test")
    qa("test", "--model", "trained", "--data.dev", "run/held-out.json")
    scores = [read_json(f"{run}/test/held-out/metrics.json")["f1"] for run in ("trained", "run")]
    assert [float(before), float(after)] == pytest.approx(scores, abs=0.01)
    tables = {(workdir / run / "model/vocabulary.safetensors").read_bytes() for run in ("trained", "run")}
    assert len(tables) == 1
    assert weights(workdir / "run") != weights(workdir / "trained")
    assert yaml.safe_load((workdir / "run/config.yaml").read_text())["data"]["batch_size"] == 32


@pytest.mark.parametrize("step", [0, 3])
def test_it_resumes_before_and_after_its_first_checkpoint(step, workdir):
    args = ["fit", "--init", "trained", *ON_SAMPLE, *CRASHING, "--checkpoint_seconds", 0]
    qa(*args, "--run_dir", "unbroken")
    (workdir / f"crash-{max(step, 1)}").touch()
    refusal(*args, "--run_dir", "broken")
    shutil.rmtree("trained" if step else "broken/checkpoints")
    qa("fit", "--resume", "broken")
    assert weights(workdir / "broken") == weights(workdir / "unbroken")


def test_a_mistake_is_refused_and_leaves_the_run_folder_free(workdir):
    assert "optimizer" in refusal(
        "fit", "--init", "trained", *ON_SAMPLE, "--model.optimizer.lr", -1, "--run_dir", "run"
    )
    assert not list(workdir.glob("run/*"))
    assert "own architecture" in refusal(
        "fit", "--init", "trained", *ON_SAMPLE, "--model.reader.encoder.hidden", 7
    )
    assert "does not exist" in refusal("fit", "--init", "runs/mistyped", *ON_SAMPLE)
