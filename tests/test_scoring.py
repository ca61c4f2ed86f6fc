import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa_lightning.cli import main
from qa_lightning.records import Example, Gold
from qa_lightning.scoring import needs_v2_rules, normalize, score_answer

WORDS = st.lists(
    st.sampled_from(["red", "old", "barn", "1902", "café", "成都", "🙂"]), min_size=1, max_size=6
)
PHRASES = WORDS.map(" ".join)


@pytest.fixture
def score(shared, capsys):
    def run(gold, predictions):
        main(["score", str(shared / gold), str(shared / "predictions" / predictions), "--json"])
        return json.loads(capsys.readouterr().out)

    return run


def official(exact_match, f1):
    return pytest.approx((exact_match, f1), abs=1e-5)


def pair(scores):
    return scores["exact_match"], scores["f1"]


@pytest.mark.parametrize(
    ("predictions", "exact_match", "f1", "missing"),
    [
        ("match-lstm-boundary-ensemble.json", 67.634816, 76.755562, 0),
        ("bert-ensemble.json", 86.206244, 92.195580, 0),
        ("logistic-regression.json", 40.141911, 50.981536, 13),
    ],
)
def test_equals_the_official_script(score, predictions, exact_match, f1, missing):
    scores = score("squad/dev-v1.1.json", predictions)
    assert pair(scores) == official(exact_match, f1)
    assert (scores["total"], scores["missing"]) == (10570, missing)
    assert "answerable" not in scores


def test_equals_the_official_v2_script(score):
    scores = score("other-sets/squad-dev-v2.0.json", "v2-bert-single.json")
    assert pair(scores) == official(78.741683, 81.775281)
    assert pair(scores["answerable"]) == official(74.105938, 80.181833)
    assert pair(scores["unanswerable"]) == official(83.364172, 83.364172)
    assert (scores["total"], scores["unanswerable"]["count"]) == (11873, 5945)


@pytest.mark.parametrize(
    ("prediction", "golds", "v1", "v2"),
    [
        ("the", ["a"], (100, 0), (100, 100)),
        ("red barn", ["the old red barn"], (0, 80), (0, 80)),
        ("Red, barn!", ["shed", "a red barn"], (100, 100), (100, 100)),
        ("barn barn barn", ["barn"], (0, 50), (0, 50)),
        ("1871–1902", ["1871-1902"], (0, 0), (0, 0)),
        ("", [".", "barn"], (100, 0), (0, 0)),
    ],
)
def test_small_cases_under_both_rules(prediction, golds, v1, v2):
    assert score_answer(prediction, golds) == v1
    assert score_answer(prediction, golds, v2_rules=True) == v2


def test_only_silence_answers_the_unanswerable():
    assert score_answer("", [], v2_rules=True) == (100, 100)
    assert score_answer("barn", [], v2_rules=True) == (0, 0)


def test_an_unanswerable_question_calls_for_v2_rules_and_an_unlabelled_one_does_not():
    examples = [Example("1", "Who?", "Bo", (Gold("Bo", 0),)), Example("2", "Why?", "Bo", None)]
    assert not needs_v2_rules(examples)
    assert needs_v2_rules([*examples, Example("3", "When?", "Bo", ())])


@given(st.text(), st.text(), st.booleans())
def test_scores_are_bounded_and_symmetric(first, second, v2_rules):
    exact, f1 = score_answer(first, [second], v2_rules=v2_rules)
    assert exact in (0, 100)
    assert 0 <= f1 <= 100
    assert score_answer(second, [first], v2_rules=v2_rules) == (exact, f1)


@given(WORDS)
def test_case_articles_punctuation_and_spacing_do_not_count(words):
    assert normalize(f" The {',  an '.join(words).upper()}.\n") == words


@given(PHRASES, st.lists(PHRASES, min_size=1, max_size=4))
def test_each_score_is_the_best_over_the_gold_answers(prediction, golds):
    exacts, f1s = zip(*(score_answer(prediction, [gold]) for gold in golds), strict=True)
    assert score_answer(prediction, golds) == (max(exacts), max(f1s))


@given(WORDS, WORDS)
def test_f1_is_the_harmonic_mean_of_precision_and_recall(kept, extra):
    precision = len(kept) / len(kept + extra)
    scores = score_answer(" ".join(extra + kept), [" ".join(kept)])
    assert scores == pytest.approx((0, 200 * precision / (precision + 1)))


@pytest.mark.parametrize(
    ("args", "printed"), [(["--help"], "usage: qa"), (["score", "gold.csv", "answers.json"], "EM 100.00")]
)
def test_help_and_score_import_nothing_heavy(tmp_path, args, printed):
    (tmp_path / "gold.csv").write_text("id,question,context,answer\n1,Who sails?,Bo sails.,Bo\n")
    (tmp_path / "answers.json").write_text('{"1": "Bo"}')
    program = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr));"
        "from qa_lightning.cli import main; main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, *args], cwd=tmp_path, capture_output=True, text=True
    )
    modules = set(done.stderr.split())
    assert printed in done.stdout
    assert "qa_lightning.cli" in modules
    assert not modules & {"torch", "lightning", "spacy", "wandb", "numpy"}
