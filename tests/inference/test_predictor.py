import csv
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from qa_lightning import Predictor
from qa_lightning.corpus import read_dataset
from qa_lightning.records import UserError
from tests.support import SAMPLE, fit_args, qa, read_json, refusal

ODD_TEXT = "İzmir 🙂  cafe\u0301\r\nopened in\u00a01921."
LESSONS = [(ODD_TEXT, "When did it open?", "1921"), ("Mira keeps bees in Oslo.", "Who keeps bees?", "Mira")]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """A reader that knows two answers by heart."""
    folder = tmp_path_factory.mktemp("predictor")
    data = folder / "lessons.json"
    data.write_text(
        json.dumps([dict(zip(("context", "question", "answer"), row, strict=True)) for row in LESSONS])
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        recipe = [
            "--trainer.max_epochs",
            30,
            "--trainer.check_val_every_n_epoch",
            30,
            "--data.featurizer.window",
            90,
        ]
        qa(*fit_args("baseline_cnn", "--data.train", data, "--data.dev", data, *recipe, "--run_dir", "run"))
    return folder / "run"


@pytest.fixture(scope="module")
def predictor(run):
    return Predictor.load(run)


def test_strings_give_an_answer_and_lists_a_list(predictor):
    answer = predictor(question="When did it open?", context=ODD_TEXT)
    assert answer == {"answer": "1921", "score": pytest.approx(1, abs=0.1), "start": 26, "end": 30}
    contexts, questions, answers = map(list, zip(*LESSONS, strict=True))
    assert [result["answer"] for result in predictor(questions, contexts)] == answers
    assert predictor([], []) == predictor("Who?", []) == []
    assert [bool(result["answer"]) for result in predictor("Who?", ["", " \n\t", "Bo sails."])] == [
        False,
        False,
        True,
    ]


def test_top_answers_are_distinct_and_exact_in_a_long_document(predictor):
    document = " ".join(
        dict.fromkeys(example.context for example in read_dataset(SAMPLE / "dev.json").examples)
    )
    answers = predictor("Who keeps bees?", document, top_k=30)
    assert len({(answer["start"], answer["end"]) for answer in answers}) == 30
    assert all(document[answer["start"] : answer["end"]] == answer["answer"] for answer in answers)
    scores = [answer["score"] for answer in answers]
    assert scores == sorted(scores, reverse=True)
    assert 0 < sum(scores) <= 1 + 1e-6
    assert [answer["answer"] for answer in predictor("Is it?", "Bo", top_k=20)] == ["Bo"]


@pytest.mark.parametrize(
    ("question", "context", "cause"),
    [
        (["a", "b"], ["c"], "2 questions but 1 contexts"),
        ("why " * 2000, "Bo", "question .* limit is 5,000"),
        ("Who?", "Bo " + "(" * 3000, "word of more than 2,000 characters at offset 3"),
        ("Who?", ["Bo", None], "'1' is NoneType"),
        ("Who?", "Bo \udce9", "not valid Unicode"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_bad_input_is_refused_with_the_cause(predictor, question, context, cause):
    with pytest.raises(UserError, match=cause):
        predictor(question, context)


def test_answering_imports_no_training_library_and_leaves_the_process_alone(run):
    script = f"""
import os, sys
from qa_lightning import Predictor
assert Predictor.load({str(run)!r})("Who keeps bees?", "Mira keeps bees in Oslo.")["answer"] == "Mira"
print(sorted({{"lightning", "wandb", "torchmetrics"}} & sys.modules.keys()), os.getenv("LRU_CACHE_CAPACITY"))
"""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("LRU_CACHE_CAPACITY", raising=False)
        assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[] None\n"


def test_ask_names_the_file_and_keeps_its_offsets(run, workdir, capsys):
    for name, text in {"a.txt": "Bo", "b.txt": ODD_TEXT, "empty.txt": ""}.items():
        (workdir / name).write_bytes(text.encode())
    qa(
        "ask",
        "When did it open?",
        "--file",
        "a.txt",
        "b.txt",
        "empty.txt",
        "--model",
        run,
        "--json",
        "--top_k",
        99,
    )
    answers = json.loads(capsys.readouterr().out)
    assert answers[0] | {"score": 0} == {
        "answer": "1921",
        "score": 0,
        "start": 26,
        "end": 30,
        "file": "b.txt",
    }
    assert sum(answer["score"] for answer in answers) == pytest.approx(1, abs=1e-4)

    qa(
        "ask",
        "Who keeps bees?",
        "--context",
        "Mira keeps bees in Oslo [red]\x1b[2J.",
        "--model",
        run / "model",
    )
    headline, sentence = capsys.readouterr().out.splitlines()
    assert (headline[:6], sentence) == ("Mira (", "  Mira keeps bees in Oslo [red] [2J.")
    qa("ask", "Who?", "--context", "", "--model", run)
    assert capsys.readouterr().out == "No answer.\n"
    assert "finished training" in refusal("ask", "Who?", "--context", "Bo", "--model", workdir)


def test_predict_gives_the_answers_of_test(run, workdir):
    qa("test", "--run_dir", run, "--data.dev", SAMPLE / "train.json")
    qa("predict", SAMPLE / "train.json", "--model", run, "--output", "out.json")
    assert read_json("out.json") == read_json(run / "test/train/predictions.json")


def test_predict_keeps_the_input_rows_and_keeps_formulas_text(run, workdir):
    (workdir / "in.csv").write_text(
        "Note;Context;Question;Score\n"
        "=1+1;Mira keeps bees in Oslo.;Who keeps bees?;-3\nTotal;;;\n@x;=;Who?;\n"
    )
    qa("predict", "in.csv", "--model", run, "--output", "out.csv")
    header, first, second = csv.reader((workdir / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert header == ["Note", "Context", "Question", "input_Score", "answer", "score"]
    assert first[:5] == ["'=1+1", "Mira keeps bees in Oslo.", "Who keeps bees?", "-3", "Mira"]
    assert second == ["'@x", "'=", "Who?", "", "'=", "1.0"]
    assert "is the input" in refusal("predict", "in.csv", "--model", run, "--output", "./in.csv")


def test_several_cores_give_the_answers_of_one_and_leave_the_thread_count_alone(predictor):
    contexts = [f"Mira keeps {number} bees in Oslo." + " Bo sails." * (number % 7) for number in range(300)]
    threads = torch.get_num_threads()
    try:
        results = []
        for count in (1, 2):
            torch.set_num_threads(count)
            results.append([(each["start"], each["end"]) for each in predictor("Who keeps bees?", contexts)])
            assert predictor("Who keeps bees?", contexts[0])["start"] == results[-1][0][0]
            with ThreadPoolExecutor() as later:
                assert later.submit(torch.get_num_threads).result() == torch.get_num_threads() == count
    finally:
        torch.set_num_threads(threads)
    assert results[0] == results[1]


def test_settings_replace_the_models_own(run, capsys):
    assert Predictor.load(run, no_answer_margin=999)("Who keeps bees?", "Mira keeps bees.")["answer"] == ""
    qa(
        "ask",
        "Who?",
        "--context",
        "a b c",
        "--model",
        run,
        "--decoder.max_answer_tokens",
        1,
        "--top_k",
        9,
        "--json",
    )
    assert sorted(each["answer"] for each in json.loads(capsys.readouterr().out)) == ["a", "b", "c"]
    with pytest.raises(UserError, match="doc_stride is no setting"):
        Predictor.load(run, doc_stride=9)


def test_ask_given_a_folder_says_how_to_name_its_files(workdir):
    (workdir / "notes").mkdir()
    assert "notes/*.txt" in refusal("ask", "Who?", "--file", "notes")
