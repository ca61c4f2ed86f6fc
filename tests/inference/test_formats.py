"""What a release has saved must keep opening. The fixture is never made anew: a new format gets its own."""

import json
import shutil

import pytest
import torch

from qa_lightning.inference.model import load_model
from qa_lightning.records import UserError
from tests.support import ROOT, qa, read_json, rows_of

ON_QUESTIONS = ["--data.dev", "questions.csv", "--trainer.precision", "32-true"]


@pytest.fixture(params=sorted((ROOT / "tests/fixtures").glob("format-*")), ids=lambda path: path.name)
def run(request, workdir):
    shutil.copytree(request.param, workdir, dirs_exist_ok=True)
    return workdir / "run"


@pytest.mark.parametrize(
    "reader", [["--run_dir", "run"], ["--model", "run/model"], ["--ckpt_path", "run/checkpoints/last.ckpt"]]
)
def test_it_answers_as_it_did(run, reader):
    saved = read_json(run / "test/questions/spans.json")
    shutil.rmtree(run / "test")
    qa("test", *reader, *ON_QUESTIONS)
    assert read_json(run / "test/questions/spans.json") == saved


def test_its_held_out_set_and_its_results_still_serve(run, workdir):
    qa("report", run, "--output", "report.html")
    assert "Who keeps bees?" in (workdir / "report.html").read_text(encoding="utf-8")
    qa("test", "--run_dir", run)
    assert read_json(run / "test/held-out/metrics.json")["total"] == 2


def test_it_resumes_to_the_weights_that_it_reached(run):
    final, steps = load_model(run / "model").reader.state_dict(), [row["step"] for row in rows_of(run)]
    shutil.rmtree(run / "model")
    shutil.copy("step-170.ckpt", run / "checkpoints/last.ckpt")
    qa("fit", "--resume", run)
    # Another processor rounds differently.
    torch.testing.assert_close(load_model(run / "model").reader.state_dict(), final, atol=0.002, rtol=0)
    assert [row["step"] for row in rows_of(run)] == steps


@pytest.mark.parametrize(
    "file",
    [
        "model/manifest.json",
        "model/weights.safetensors",
        "model/vocabulary.safetensors",
        "checkpoints/last.ckpt",
    ],
)
def test_a_cut_off_file_is_refused(run, file):
    (run / file).write_bytes((run / file).read_bytes()[:-40])
    with pytest.raises(UserError, match="damaged"):
        load_model(run / (file if file.endswith("ckpt") else "model"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 99}, "newer release"),
        ({"reader": {"class_path": "my_parts.Reader"}}, "--trust my_parts.Reader"),
        ({"reader": {"class_path": "qa_lightning.nn.masked_softmax"}}, "not a part"),
    ],
)
def test_a_manifest_is_checked_before_anything_is_built(run, change, message):
    manifest = run / "model/manifest.json"
    manifest.write_text(json.dumps(read_json(manifest) | change))
    with pytest.raises(UserError, match=message):
        load_model(run / "model")
