"""`qa fit` and `qa test` as users run them."""

import re
import shutil
import subprocess
import sys

import pytest
import torch
import yaml

from qa_lightning.corpus import read_dataset
from qa_lightning.machine import default_precision
from qa_lightning.training.metrics import F1, ExactMatch
from qa_lightning.training.runs import Run
from tests.support import (
    CONFIGS,
    ON_SAMPLE,
    QA,
    ROOT,
    ROWS,
    SAMPLE,
    fit_args,
    qa,
    read_json,
    refusal,
    rows_of,
    words,
)

pytestmark = pytest.mark.usefixtures("workdir")

DEV_QUESTIONS = len(read_dataset(SAMPLE / "dev.json").examples)


@pytest.mark.parametrize("row", ROWS)
def test_every_config_fits_and_tests(row, workdir, capsys):
    qa(*fit_args(row))
    assert capsys.readouterr().out == ""
    qa("test")

    (run,) = workdir.glob("runs/*")
    metrics = read_json(run / "test/dev/metrics.json")
    assert (metrics["total"], metrics["missing"]) == (DEV_QUESTIONS, 0)
    assert f"F1 {metrics['f1']:.2f}" in capsys.readouterr().out
    validated = next(row for row in rows_of(run) if row["dev/f1"])
    assert float(validated["dev/f1"]) == pytest.approx(metrics["f1"], abs=1e-4)
    assert len(set(read_json(run / "test/dev/predictions.json").values())) > 5


@pytest.mark.parametrize("overlay", ["report", "glove", "deep_encoder"])
def test_overlays_change_only_what_they_name(overlay, workdir):
    path = CONFIGS / "overlays" / f"{overlay}.yaml"
    verb, flag, row, *rest = fit_args("bidaf_cnn", "--run_dir", "run")
    qa(verb, flag, row, "--config", path, *rest)
    config = yaml.safe_load((workdir / "run/config.yaml").read_text())
    encoder = config["model"]["reader"]["init_args"]["encoder"]["init_args"]
    assert (encoder["cell"], config["data"]["featurizer"]["ascii"]) == ("gru", True)
    assert encoder["layers"] == (3 if overlay == "deep_encoder" else 1)
    assert (config["model"]["optimizer"]["class_path"] == "torch.optim.Adam") == (overlay == "report")


def test_a_reader_learns_its_training_set_through_windows(workdir):
    data = SAMPLE / "dev.json"
    windows = [
        "--data.featurizer.window",
        70,
        "--data.featurizer.overlap",
        30,
        "--data.featurizer.vectors",
        "null",
    ]
    recipe = ["--trainer.max_epochs", 12, "--trainer.check_val_every_n_epoch", 12, "--data.batch_size", 16]
    qa(
        "fit",
        "-c",
        CONFIGS / "baseline.yaml",
        "--data.train",
        data,
        "--data.dev",
        data,
        *windows,
        *recipe,
        "--run_dir",
        "run",
    )
    qa("test")
    assert read_json(workdir / "run/test/dev/metrics.json")["f1"] > 60
    rates = [float(row["train/learning_rate"]) for row in rows_of(workdir / "run") if row["train/loss"]]
    assert 0 < rates[-1] < rates[-2] < rates[0] / 4


def test_test_finds_the_right_run_and_says_which(workdir, capsys):
    qa(*fit_args("baseline"))
    qa(*fit_args("baseline", "--seed_everything", 1))
    qa(*fit_args("baseline_cnn", "--run_dir", "elsewhere"))
    runs = sorted(workdir.glob("runs/base*"))
    assert [yaml.safe_load((run / "config.yaml").read_text())["seed_everything"] for run in runs] == [0, 1]
    capsys.readouterr()

    for args, expected in [([], "elsewhere"), (["--config", CONFIGS / "baseline.yaml"], runs[1].name)]:
        qa("test", *args)
        assert re.search(f"Testing .*{expected}", capsys.readouterr().err)
    assert "No run of drqa" in refusal("test", "--config", CONFIGS / "drqa.yaml")


def test_checkpoint_and_model_folder_answer_alike_away_from_their_run(workdir):
    qa(*fit_args("bidaf_original", "--run_dir", "run"))  # Its weights are averaged.
    qa("test")
    expected = read_json(workdir / "run/test/dev/predictions.json")
    copies = {
        "--model": shutil.move("run/model", "alone"),
        "--ckpt_path": shutil.move("run/checkpoints/last.ckpt", "a.ckpt"),
    }
    assert "has not finished" in refusal("test")
    for option, path in copies.items():
        assert "--data.dev" in refusal("test", option, path)
        qa("test", option, path, "--data.dev", SAMPLE / "dev.json")
    assert [read_json(path) for path in workdir.glob("runs/*/test/dev/predictions.json")] == [expected] * 2


def test_the_held_out_passages_stay_with_the_run(workdir):
    shutil.copy(SAMPLE / "train.json", "mine.json")
    qa(*fit_args("baseline", "--data.train", "mine.json", "--data.dev", "null", "--run_dir", "run"))
    (workdir / "mine.json").unlink()
    qa("test")
    tested = read_dataset(workdir / "run/test/held-out/gold.json").examples
    passages = {example.context for example in tested}
    assert len(passages) == 3
    assert tested == [
        example for example in read_dataset(SAMPLE / "train.json").examples if example.context in passages
    ]


def test_unusable_questions_are_named_and_still_scored(workdir, capsys):
    rows = [
        "id,Text,question,answer",
        "a,Bo sails.,Who sails?,bo",
        "lost,Ana rows.,Where?,Paris",
        "blank,,Who?,Cy",
        "open,Cy swims.,Who?,",
    ]
    (workdir / "mine.csv").write_text("\n".join(rows))
    qa(
        *fit_args(
            "baseline",
            "--data.train",
            "mine.csv",
            "--data.dev",
            "mine.csv",
            "--data.columns.context",
            "Text",
            "--run_dir",
            "run",
        )
    )
    assert "left out of training: 3 (lost, blank, open)" in capsys.readouterr().err
    qa("test")
    metrics = read_json(workdir / "run/test/mine/metrics.json")
    assert (metrics["total"], metrics["unlabelled"]) == (3, 1)
    assert read_json(workdir / "run/test/mine/predictions.json").keys() == {"a", "lost", "blank", "open"}


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--data.train", "absent.csv"], "absent.csv"),
        (["--data.featurizer.window", 20, "--data.featurizer.overlap", 20], "overlap"),
        (["--data.featurizer.vectors", "xx_absent_lg"], "python -m spacy download xx_absent_lg"),
        (["--model.reader.head", "qa_lightning.nn.Absent"], "Absent"),
        (["--model.reader.encoder.celll", "gru"], "celll"),
        (["--model.reader.features+", "qa_lightning.nn.Matches"], "data.featurizer.tags"),
        (["--model.reader.head", "ChunkHead", "--model.decoder.separate_argmax", "true"], "whole spans"),
        (["--trainer.max_epochs", "many"], "max_epochs"),
        (["--trainer.devices", 2, "--trainer.accelerator", "abacus"], "abacus"),
        (["--model.optimizer.lr", -1], "optimizer"),
        (["--model.reader.dropout", 2], "dropout"),
        (["--model.reader.encoder.hidden", 0], "hidden"),
        (["--config", "absent.yaml"], "absent.yaml"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_the_run_folder_free(args, cause, workdir):
    assert cause in refusal(*fit_args("baseline", *args, "--run_dir", "run"))
    assert not list(workdir.glob("run/*"))


def test_a_folder_in_use_is_refused_and_left_alone(workdir):
    (workdir / "mine").mkdir()
    (workdir / "mine/config.yaml").write_text("precious")
    assert "not empty" in refusal(*fit_args("baseline", "--run_dir", "mine"))
    assert [path.read_text() for path in workdir.glob("mine/*")] == ["precious"]
    with Run(workdir / "busy").locked():
        assert "Another process" in refusal(*fit_args("baseline", "--run_dir", "busy"))


def test_a_loss_that_is_not_finite_stops_the_run(workdir):
    assert "loss became" in refusal(*fit_args("baseline", "--model.optimizer.lr", 1e30, "--run_dir", "run"))
    assert not (workdir / "run/model").exists()


def test_the_guides_own_attention_trains_and_loads_only_when_trusted(workdir, monkeypatch):
    guide = (ROOT / "docs/extending.md").read_text()
    for name, text in re.findall(r"```\w+\n# (\S+\.(?:py|yaml))\n(.*?)```", guide, re.S):
        (workdir / name).write_text(text)
    fit, test = (line.split()[1:] for line in re.findall(r"^qa (?:fit|test) .*", guide, re.M))
    shutil.copytree(CONFIGS, "configs")
    monkeypatch.setattr("sys.path", sys.path.copy())
    qa(*fit, *fit_args("bidaf")[3:])
    assert "--trust my_attention.BilinearAttention" in refusal("test")
    qa(*test)
    assert read_json(next(workdir.glob("runs/*/test/dev/metrics.json")))["total"] == DEV_QUESTIONS


def test_precision_suits_the_device_unless_the_user_chooses(workdir, monkeypatch):
    assert (default_precision("cuda"), default_precision("mps")) == ("16-mixed", "32-true")
    dtypes = set()
    hook = torch.nn.modules.module.register_module_forward_hook(
        lambda module, _, output: dtypes.add(output.dtype) if isinstance(module, torch.nn.Linear) else None
    )
    with hook:
        qa(*fit_args("baseline", "--trainer.precision", "32-true"))
        assert dtypes == {torch.float32}
        qa(*fit_args("baseline"))
        assert (torch.bfloat16 in dtypes) == (default_precision("cpu") == "bf16-mixed")


def test_an_lstm_trains_on_a_cpu_without_bf16(workdir, monkeypatch):
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")
    subprocess.run(words(*QA, *fit_args("bidaf", "--run_dir", "run")), check=True)
    assert (workdir / "run/model").exists()


def test_metrics_accumulate_over_updates():
    exact_match, f1 = ExactMatch(), F1()
    for metric in (exact_match, f1):
        metric.update(["red barn", "the"], [["the old red barn"], ["a"]])
        metric.update(["Oslo", "Bo"], [["Rome", "oslo!"], ["Cy"]])
    assert (exact_match.compute(), f1.compute()) == (50, 45)


def test_a_reader_answers_nothing_only_if_it_was_trained_to(workdir):
    rows = ["context,question,answer", *["Bo sails.,Who sails?,Bo", "Bo sails.,When did it rain?,"] * 8]
    (workdir / "mine.csv").write_text("\n".join(f"{number or 'id'},{row}" for number, row in enumerate(rows)))
    options = ["--data.train", "mine.csv", "--data.dev", "mine.csv", "--trainer.max_epochs", 12]
    for blank, expected in [("true", {"Bo", ""}), ("false", {"Bo"})]:
        qa(*fit_args("baseline", *options, "--data.columns.blank_is_no_answer", blank, "--run_dir", blank))
        qa("test")
        assert set(read_json(workdir / blank / "test/mine/predictions.json").values()) == expected
        assert read_json(workdir / blank / "test/mine/metrics.json")["exact_match"] == 100


def test_other_tests_never_replace_the_runs_own_results(workdir):
    qa(*fit_args("baseline", "--run_dir", "run"))
    qa("test")
    own = read_json(workdir / "run/test/dev/metrics.json")
    shutil.copy(SAMPLE / "train.json", "dev.json")
    qa("test", "--data.dev", "dev.json")
    qa("test", "--data.dev", "dev.json", "--trainer.limit_test_batches", 2)
    qa("test", "--decoder.separate_argmax", "true")
    assert read_json(workdir / "run/test/dev/metrics.json") == own
    assert len(list(workdir.glob("run/test/*"))) == 4


def test_official_files_in_the_working_directory_are_used_as_a_pair(workdir, capsys):
    for name in ("train", "dev"):
        shutil.copy(SAMPLE / f"{name}.json", f"{name}-v1.1.json")
    qa(*fit_args("baseline", "--data.train", "train-v1.1.json", "--data.dev", "null"))
    assert f"dev: {DEV_QUESTIONS} questions" in capsys.readouterr().err


def test_a_bundled_config_is_found_by_name_unless_a_file_has_that_name(workdir):
    (workdir / "smoke").write_text("trainer: {max_steps: 2}")
    qa("fit", "--config=baseline", "-c", "smoke", *ON_SAMPLE, "--run_dir", "run")
    config = yaml.safe_load((workdir / "run/config.yaml").read_text())
    assert (config["trainer"]["max_steps"], config["data"]["questions_together"]) == (2, 8)
    qa("test", "--config", "baseline")


def test_first_mistakes_name_the_way_out():
    assert "--config bidaf_cnn" in refusal("fit")
    assert "qa fit" in refusal("test")
    assert "data.trian" in refusal("prepare", "--data.trian", "mine.csv")


@pytest.mark.parametrize("verb", ["fit", "test"])
def test_help_lists_our_options_and_few_of_the_trainers(verb, capsys):
    with pytest.raises(SystemExit):
        qa(verb, "--help")
    page = capsys.readouterr().out
    assert "--data.dev" in page
    assert "--trainer.devices" in page
    assert "--trainer.num_nodes" not in page
