import json

import pytest

TABLE = """id,question,context,answer,answer_start
first,Who rows?,Ana rows. Bo sails. Cy swims.,Ana,0
moved,Who swims here?,Ana rows. Bo sails. Cy swims.,Cy swims,18
[b]\x1b[2J,Where is it?,李明住在,Paris,0
blank,How many row?,Ana rows. Bo sails. Cy swims.,,
"""


@pytest.fixture
def table(tmp_path):
    (tmp_path / "table.csv").write_text(TABLE, encoding="utf-8")
    return tmp_path / "table.csv"


def test_json(table, qa):
    facts = json.loads(qa("inspect", table, "--window", 4, "--json").out)
    assert [facts[key] for key in ("questions", "passages", "unanswerable", "unlabelled")] == [4, 2, 0, 1]
    assert [facts["passage_length"][key] for key in ("mean", "median", "max")] == [5, 5, 6]
    assert facts["answer_length"]["histogram"]["1"]["count"] == 2
    assert facts["passage_overlap"]["mean"] == pytest.approx((50 + 100 / 3) / 4)
    assert facts["beyond_window"] == {key: {"count": 1, "share": 50} for key in ["passages", "answers"]}
    assert facts["question_type"]["who"] == {"count": 2, "share": 50}
    assert [problem["kind"] for problem in facts["problems"]] == ["moved", "not_in_passage", "unlabelled"]


def test_text_names_problems_and_keeps_ids_as_text(table, qa):
    printed = qa("inspect", table).out
    assert "Passage length, words: mean 5.0, median 5, maximum 6" in printed
    assert "Beyond a window of 400 words: 0 passages" in printed
    assert "'moved': 'Cy swims' starts at 20, not 18" in printed
    assert r"'[b]\x1b[2J': 'Paris' is not in the passage" in printed


def test_questions_without_labels_can_be_inspected(table, qa):
    table.write_text("question,context\nWho rows?,Ana rows.\n")
    assert json.loads(qa("inspect", table, "--json").out)["answer_length"] is None
    assert "1 unlabelled" in qa("inspect", table).out


def test_an_empty_window_is_refused(table, qa):
    with pytest.raises(SystemExit, match="--window must be 1 or more"):
        qa("inspect", table, "--window", 0)
