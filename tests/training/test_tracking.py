"""What reaches W&B, read back from its offline files."""

import json
import os
import socket
import struct
import subprocess
import sys
from functools import reduce

import pytest
import yaml
from wandb.proto.wandb_internal_pb2 import Record

from qa_lightning.corpus import read_dataset
from qa_lightning.training.cli import FitCLI
from qa_lightning.training.dashboard import build_workspace
from tests.support import CONFIGS, QA, ROOT, SAMPLE, fit_args, qa, words

SWEEP = yaml.safe_load((CONFIGS / "sweeps/bidaf_cnn.yaml").read_text())


def records(file):
    """A .wandb file is a 7-byte header, then chunks in blocks of 32 KiB, as in LevelDB's log."""
    data, position, pending = file.read_bytes(), 7, b""
    while position + 7 <= len(data):
        if -position % 32768 in range(1, 7):
            position += -position % 32768
        _, length, kind = struct.unpack_from("<IHB", data, position)
        pending += data[position + 7 : position + 7 + length]
        position += 7 + length
        if kind in (1, 4):  # A whole record, or its last piece.
            yield Record.FromString(pending)
            pending = b""


def logged(run, kind):
    return [
        getattr(r, kind)
        for file in run.glob("wandb/offline-*/*.wandb")
        for r in records(file)
        if r.HasField(kind)
    ]


def all_bytes(run):
    return b"".join(path.read_bytes() for path in run.glob("wandb/offline-*/**/*") if path.is_file())


@pytest.fixture(scope="module")
def tracked(tmp_path_factory):
    """A run that was fitted and tested by someone without a W&B login, and what they were told."""
    run = tmp_path_factory.mktemp("tracked") / "run"
    environment = {name: value for name, value in os.environ.items() if name != "WANDB_MODE"}

    def run_qa(*args):
        command = words(*QA, *args, "--run_dir", run)
        return subprocess.run(
            command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True
        ).stderr

    return run, run_qa(*fit_args("bidaf_cnn")) + run_qa("test"), run_qa


def test_without_a_login_one_offline_run_is_logged_and_explained_once(tracked):
    run, notes, _ = tracked
    assert notes.count("wandb sync") == 1
    assert "warn" not in notes.lower()
    started = logged(run, "run")
    assert len(started) >= 2
    assert len({record.run_id for record in started}) == 1


def test_every_key_of_the_dashboard_and_the_sweep_is_logged(tracked, capsys):
    keys = {item.key or item.nested_key[0] for row in logged(tracked[0], "history") for item in row.item}
    qa("dashboard", "--print")
    panels = [panel for section in json.loads(capsys.readouterr().out).values() for panel in section]
    used = {SWEEP["metric"]["name"]}
    for panel in panels:
        used |= {*panel.get("y", []), *panel.get("metrics", []), *([panel["x"]] if "x" in panel else [])}
        if "query" in panel:
            used.add(key := panel["query"]["summaryTable"]["tableKey"])
            table = next(tracked[0].glob(f"wandb/offline-*/files/media/table/{key}_*.table.json"))
            assert set(panel["chart_fields"].values()) <= set(json.loads(table.read_text())["columns"])
    assert len(used) > 30
    # Every question of the sample has a question word.
    assert used - keys == {"dev/f1/other", "dev/exact_match/other"}
    assert sum(len(section.panels) for section in build_workspace("team", "project").sections) == len(panels)


def test_the_sweeps_parameters_are_logged_and_reach_the_reader(tracked, monkeypatch):
    config = {
        item.key: json.loads(item.value_json)
        for record in logged(tracked[0], "config")
        for item in record.update
    }
    values = {
        name: (options.get("values") or [options["max"]])[-1] for name, options in SWEEP["parameters"].items()
    }
    monkeypatch.chdir(ROOT)
    swept = FitCLI(
        [*SWEEP["command"][2:-1], *(f"--{name}={value}" for name, value in values.items())]
    ).settings()
    for name, value in values.items():
        assert (
            reduce(dict.get, name.split("."), swept) == value != reduce(dict.get, name.split("."), config) > 0
        )


def test_text_goes_to_wandb_only_when_asked_for(tracked):
    run, _, run_qa = tracked
    examples = read_dataset(SAMPLE / "dev.json").examples
    texts = {
        text
        for example in examples
        for text in (example.question, example.context[:25], example.answers[0].text)
    }
    texts = [text.encode() for text in texts if len(text) > 15 and text.isascii() and '"' not in text]
    sent = all_bytes(run)
    assert not any(text in sent for text in texts)
    run_qa("test", "--wandb_examples")
    sent = all_bytes(run)
    assert all(text in sent for text in texts)


def test_a_login_whose_service_does_not_answer_falls_back_to_offline(workdir, monkeypatch):
    monkeypatch.delenv("WANDB_MODE")
    monkeypatch.setenv("WANDB_API_KEY", "0" * 40)
    script = (
        "import qa_lightning.training.tracking as t; t._TIMEOUT_SECONDS = 2; import qa_lightning.__main__"
    )
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        monkeypatch.setenv("WANDB_BASE_URL", f"http://127.0.0.1:{silent.getsockname()[1]}")
        command = words(sys.executable, "-c", script, *fit_args("baseline", "--run_dir", "run"))
        notes = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stderr
    assert "could not be reached" in notes
    assert logged(workdir / "run", "history")
