import json
import shutil

import pytest

from benchmarks.figures import load
from qa_lightning import Predictor
from qa_lightning.analysis import evaluate
from qa_lightning.bundled import DEFAULT_READER
from qa_lightning.corpus import read_dataset
from tests.inference.test_predictor import ODD_TEXT
from tests.support import ROOT, SAMPLE, qa, read_json


@pytest.fixture(scope="module")
def predictor():
    return Predictor.load()


def f1_of(predictor, examples):
    ranked = zip(examples, predictor.answer(examples), strict=True)
    return evaluate(examples, {example.id: answers[0].text for example, answers in ranked}).f1


def test_it_takes_at_most_20_megabytes():
    assert sum(file.stat().st_size for file in DEFAULT_READER.iterdir()) <= 20e6


@pytest.mark.parametrize(
    ("question", "context", "answer", "start"),
    [
        ("When did it open?", ODD_TEXT, "1921", 26),
        ("Who keeps bees?", "Mira keeps bees in Oslo.", "Mira", 0),
        ("Where does Mira keep bees?", "Mira keeps bees in Oslo", "Oslo", 19),
        ("Is it?", "Bo", "Bo", 0),
        ("Who sails?", " \n\t", "", 0),
    ],
)
def test_python_and_the_command_answer_alike(predictor, question, context, answer, start, workdir, capsys):
    found = predictor(question, context)
    assert (found["answer"], found["start"], found["end"]) == (answer, start, start + len(answer))
    (workdir / "text.txt").write_bytes(context.encode())
    qa("ask", question, "--file", "text.txt", "--json")
    assert json.loads(capsys.readouterr().out) == [pytest.approx(found)]


def test_it_finds_one_sentence_in_a_long_document(predictor):
    passages = list(dict.fromkeys(each.context for each in read_dataset(SAMPLE / "train.json").examples))
    passages.insert(len(passages) // 2, "The zeppelin hangar was repainted by Odile Marchetti in 1974.")
    assert (
        predictor("Who repainted the zeppelin hangar?", "\n\n".join(passages))["answer"] == "Odile Marchetti"
    )


def test_a_run_folder_named_default_does_not_stand_in_for_it(predictor, workdir):
    shutil.copytree(ROOT / "tests/fixtures/format-1/run", workdir / "default")
    qa("test", "--model", "default", "--data.dev", SAMPLE / "dev.json")
    (metrics,) = workdir.glob("runs/*/test/dev/metrics.json")
    expected = f1_of(predictor, read_dataset(SAMPLE / "dev.json").examples)
    assert read_json(metrics)["f1"] == pytest.approx(expected)
    assert expected > 60


def test_fine_tuning_keeps_its_table_and_most_of_its_skill(workdir):
    qa(
        "fit",
        "--init",
        "default",
        "--data.train",
        SAMPLE / "train.json",
        "--trainer.max_steps",
        3,
        "--run_dir",
        "run",
    )
    tables = (folder / "vocabulary.safetensors" for folder in (DEFAULT_READER, workdir / "run/model"))
    assert len({table.read_bytes() for table in tables}) == 1
    assert f1_of(Predictor.load("run"), read_dataset(SAMPLE / "dev.json").examples) > 60


def test_it_scores_on_squad_what_its_card_says(predictor, shared):
    examples = read_dataset(shared / "squad/dev-v1.1.json").examples[::5]
    recorded = load("default_reader")["articles"]["passage"]["f1"]
    assert f1_of(predictor, examples) == pytest.approx(recorded, abs=0.3)
