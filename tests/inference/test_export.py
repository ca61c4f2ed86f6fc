import json
import shutil

import pytest
import torch
import yaml

from qa_lightning import Predictor
from qa_lightning.corpus import read_dataset
from qa_lightning.decoding import Decoder
from qa_lightning.features.featurizer import Featurizer
from qa_lightning.inference.blueprint import build_reader
from qa_lightning.inference.export import export
from qa_lightning.inference.model import Model, load_model
from qa_lightning.records import UserError
from tests.support import CONFIGS, ROOT, ROWS, SAMPLE, featurize, fit_args, qa, read_json, refusal

EXAMPLES = read_dataset(SAMPLE / "dev.json").examples[:12]
STEP_BY_STEP = ["match_lstm", "regression", "rnet"]


def untrained(row):
    config = yaml.safe_load((CONFIGS / f"{row}.yaml").read_text())
    tags = tuple(config.get("data", {}).get("featurizer", {}).get("tags", ()))
    featurizer, vocabulary = Featurizer(tags=tags), featurize(EXAMPLES)[1]
    torch.manual_seed(0)
    reader = build_reader(config["model"]["reader"], vocabulary.inputs(featurizer))
    return Model(reader.eval(), config["model"]["reader"], featurizer, vocabulary, Decoder())


@pytest.mark.parametrize("row", sorted(set(ROWS) - set(STEP_BY_STEP)))
def test_an_exported_row_gives_the_same_scores_at_a_third_shape(row, tmp_path):
    model = untrained(row)
    export(model).save(tmp_path / "onnx")
    features = model.featurize(EXAMPLES)
    batch = features.batch(features.reading_batches()[0])
    torch.testing.assert_close(
        load_model(tmp_path / "onnx").reader(batch), model.reader(batch), atol=1e-4, rtol=1e-4
    )


@pytest.mark.parametrize("row", STEP_BY_STEP)
def test_a_row_that_cannot_be_exported_says_so(row, capfd):
    with pytest.raises(UserError, match="cannot be exported"):
        export(untrained(row))
    assert capfd.readouterr() == ("", "")


def test_an_exported_folder_serves_wherever_a_model_does_except_in_training(workdir):
    shutil.copy(ROOT / "tests/fixtures/format-1/questions.csv", workdir)
    qa(*fit_args("baseline", "--run_dir", "run"))
    qa("test", "--data.dev", "questions.csv", "--trainer.precision", "32-true")
    qa("export", "--model", "run", "--output", "onnx")
    qa("predict", "questions.csv", "--model", "onnx", "--output", "out.json")
    qa("test", "--model", "onnx", "--data.dev", "questions.csv")
    (tested,) = workdir.glob("runs/*/test/questions/predictions.json")
    assert read_json("out.json") == read_json(tested) == read_json("run/test/questions/predictions.json")
    assert "not an empty folder" in refusal("export", "--model", "run", "--output", "run")
    manifest = workdir / "onnx/manifest.json"
    manifest.write_text(json.dumps(read_json(manifest) | {"reader": {"class_path": "stranger.Reader"}}))
    (workdir / "stranger.py").write_text("raise SystemExit('it ran')")
    assert "cannot be trained" in refusal("fit", "--init", "onnx", "--data.train", "questions.csv")
    (workdir / "onnx/reader.onnx").write_bytes((workdir / "onnx/reader.onnx").read_bytes()[:-400])
    with pytest.raises(UserError, match="damaged"):
        Predictor.load("onnx")
