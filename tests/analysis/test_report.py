import json
import os
from dataclasses import replace

import pytest

from qa_lightning.analysis.curves import training_charts
from qa_lightning.corpus import read_dataset

SPANS = {"who": (0, 4), "where": (41, 56), "none": (0, 0)}


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_saved_test_can_be_scored_and_reported_again(tested_run, examples, qa, tmp_path):
    run = tested_run("run", SPANS)
    folder = run / "test/dev"
    assert json.loads((folder / "predictions.json").read_text()) == {
        "who": "Mira",
        "where": "honey in Bergen",
        "none": "",
    }
    assert read_dataset(folder / "gold.json").examples == examples
    scored = qa("score", folder / "gold.json", folder / "predictions.json", "--json")
    assert json.loads(scored.out) == json.loads((folder / "metrics.json").read_text())
    assert "'blank'" in scored.err
    for source in (run, folder):
        assert qa("report", source).out == "report.html\n"
        assert (tmp_path / "report.html").read_bytes() == (folder / "report.html").read_bytes()


def test_picks_the_newest_test_set_that_the_runs_share(tested_run, examples, qa):
    first, second = tested_run("first", SPANS), tested_run("second", SPANS)
    tested_run("first", {}, "news", examples[:2])
    os.utime(first / "test/dev/predictions.json", (0, 0))
    assert f"Using {first / 'test/news'}" in qa("report", first).err
    assert f"Using {first / 'test/dev'}" in qa("report", first, second).err


def test_runs_of_one_name_and_a_predictions_file_are_told_apart(tested_run, qa, tmp_path):
    tested_run("a/run", SPANS)
    tested_run("b/run", SPANS)
    (tmp_path / "peer.json").write_text('{"who": "Jon"}')
    qa("report", "a/run", "b/run", "peer.json")
    assert "<title>a/run vs b/run vs peer.json on dev</title>" in (tmp_path / "report.html").read_text(
        "utf-8"
    )


def test_runs_on_different_questions_are_refused(tested_run, examples, qa):
    reworded = [replace(examples[0], question="Who sells honey?"), *examples[1:]]
    with pytest.raises(SystemExit, match="first and second were tested on different questions"):
        qa("report", tested_run("first", SPANS), tested_run("second", SPANS, examples=reworded))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run/test/dev/gold.json", "give predictions files"),
        ("run/test/dev/gold.json run", "holds its own gold answers"),
        ("run/test", "holds no test results"),
        ("run --output run", "is a folder"),
        ("run --output run/test/dev/spans.json", "one of the inputs"),
        ("run --output run/metrics.csv", "one of the inputs"),
        ("run/test/dev/gold.json peer.json --output run/../peer.json", "one of the inputs"),
    ],
)
def test_mistakes_are_named(tested_run, qa, tmp_path, command, message):
    (tested_run("run", SPANS) / "metrics.csv").write_text("step\n")
    (tmp_path / "peer.json").write_text("{}")
    with pytest.raises(SystemExit, match=message):
        qa("report", *command.split())


def test_curves_of_a_sparse_resumed_and_cut_off_log(tmp_path):
    log = tmp_path / "metrics.csv"
    log.write_text("step,train/loss,dev/f1\n0,5,\n50,9,\n50,,60\n50,2,\n75,nan,\n100,0,\n150,1")
    loss, f1 = training_charts([None, log, tmp_path / "absent.csv"])
    assert (loss.x_ticks, loss.y_ticks) == ([0, 20, 40, 60, 80, 100], [0, 1, 2, 3, 4, 5])
    assert [(line.system, line.points) for line in loss.lines] == [(1, [(0, 1), (0.5, 0.4), (1, 0)])]
    assert (f1.title, f1.y_ticks, f1.lines[0].points) == ("F1", [60, 80], [(1, 0)])


def test_report_on_the_whole_dev_set_is_small(shared, qa, tmp_path):
    qa("report", shared / "squad/dev-v1.1.json", shared / "predictions/bert-ensemble.json")
    page = (tmp_path / "report.html").read_bytes()
    assert b"<b>92.20</b>" in page
    assert len(page) < 10_000_000
