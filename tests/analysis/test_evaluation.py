import random

import pytest

from qa_lightning.analysis import evaluate, human_agreement, print_scores
from qa_lightning.analysis.comparison import compare
from qa_lightning.analysis.intervals import difference_interval, mean_interval
from qa_lightning.corpus import read_dataset, read_predictions
from qa_lightning.records import UserError

PREDICTIONS = {"who": "Mira", "where": "honey in Bergen", "when": "only", "none": "", "unknown": "Oslo"}


def test_summary(examples, capsys):
    summary = evaluate(examples, PREDICTIONS).summary()
    assert [summary[key] for key in ("exact_match", "f1", "total", "missing", "unlabelled")] == [
        40,
        56,
        5,
        1,
        1,
    ]
    assert (summary["answerable"]["f1"], summary["unanswerable"]["f1"]) == (45, 100)
    classes = {name: found["count"] for name, found in summary["error_classes"].items() if found["count"]}
    assert classes == {"exact": 2, "extra_words": 1, "right_sentence": 1, "no_answer": 1}
    where = summary["breakdown"]["question_type"]["where"]
    assert [where[key] for key in ("count", "share", "exact_match", "f1")] == [1, 20, 0, 80]
    for groups in summary["breakdown"].values():
        assert sum(group["count"] * group["f1"] for group in groups.values()) == pytest.approx(5 * 56)
    assert "(1): ['blank']" in capsys.readouterr().err


def test_a_missing_prediction_is_not_an_abstention(examples):
    assert evaluate(examples, {}).exact_match == 0


def test_a_set_without_labels_is_refused(examples):
    with pytest.raises(UserError, match="no question has a gold answer"):
        evaluate(examples[-1:], PREDICTIONS)


def test_terminal_table(examples, capsys):
    print_scores(evaluate(examples, PREDICTIONS))
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[:2] == ["EM 40.00 F1 56.00 on 5 questions", "Without a prediction, and so scored 0: 1"]
    assert "who 1 20.0% 100.00 100.00 20.7 to 100.0" in lines
    assert "all unanswerable 1 20.0% 100.00 100.00 20.7 to 100.0" in lines


def test_interval_is_wilsons_for_independent_questions():
    assert mean_interval([0] * 10, range(10)) == pytest.approx([0, 27.75], abs=0.01)
    assert mean_interval([100] * 810 + [0] * 190, range(1000)) == pytest.approx([78.45, 83.31], abs=0.01)


@pytest.mark.parametrize("interval", [mean_interval, difference_interval])
def test_repeating_the_questions_of_each_passage_adds_no_certainty(interval):
    scores, passages = [100] * 30 + [0] * 20, list(range(50))
    assert interval(scores * 8, passages * 8) == pytest.approx(interval(scores, passages))


def test_interval_covers_the_truth_when_passages_differ_in_difficulty():
    chance = random.Random(0)
    passages = [passage for passage in range(40) for _ in range(5)]
    covered = 0
    for _ in range(400):
        ease = [chance.choice([0.4, 1.0]) for _ in range(40)]
        low, high = mean_interval([100 * (chance.random() < ease[passage]) for passage in passages], passages)
        covered += low <= 70 <= high
    assert 0.93 <= covered / 400 <= 0.98


def test_bootstrap_agrees_with_the_normal_interval():
    differences = [100] * 120 + [-100] * 80 + [0] * 800
    assert difference_interval(differences, range(1000)) == pytest.approx([1.24, 6.76], abs=0.2)


def test_comparison_pairs_questions_by_id(examples):
    baseline = evaluate(examples, PREDICTIONS)
    assert compare(baseline, evaluate(examples[::-1], PREDICTIONS)).interval["f1"] == [0, 0]
    changed = PREDICTIONS | {"who": "Jon", "where": "Bergen", "when": "1902"}
    comparison = compare(baseline, evaluate(examples[::-1], changed))
    assert (comparison.wins, comparison.losses) == (2, 1)
    assert comparison.difference == {"exact_match": 20, "f1": 4}


@pytest.fixture(scope="module")
def dev(shared):
    return read_dataset(shared / "squad/dev-v1.1.json").examples


def test_human_agreement(dev):
    assert human_agreement(dev) == pytest.approx((81.53, 91.04), abs=0.005)


def test_first_words_of_a_leaderboard_system(dev, shared):
    predictions = read_predictions(shared / "predictions/match-lstm-boundary-ensemble.json")
    groups = evaluate(dev, predictions).breakdown("first_word")
    found = {word: (g["count"], round(g["exact_match"], 2), round(g["f1"], 2)) for word, g in groups.items()}
    assert (
        found.items()
        >= {
            "what": (4766, 63.53, 73.96),
            "how": (1090, 65.60, 75.86),
            "who": (1062, 76.08, 80.78),
            "when": (696, 83.76, 87.19),
            "which": (455, 69.45, 76.60),
            "in": (444, 78.15, 83.94),
            "where": (433, 63.28, 74.86),
            "why": (151, 39.74, 64.34),
        }.items()
    )
