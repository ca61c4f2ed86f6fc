import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa_lightning.corpus import LabelProblem, describe_problems
from qa_lightning.corpus.labels import check_labels, place_answer
from qa_lightning.records import Example, Gold

awkward_text = st.text("aAbİiıΣσςß🙂成\u0301\u00a0 \r\n.", max_size=30)


@pytest.mark.parametrize(
    ("context", "stated", "placed"),
    [
        ("İzmir 🙂  cafe\u0301\r\nopened in\u00a01921.", Gold("1921", None), Gold("1921", 26)),
        ("İİİ and İzmir", Gold("izmir", None), Gold("İzmir", 8)),
        ("Ana rows.\r\nBo sails.\r\nCy swims.", Gold("Cy", 20), Gold("Cy", 22)),
        ("Bo met Al, and Bo left.", Gold("Bo", 13), Gold("Bo", 15)),
        ("Bo met Al", Gold("Al", -2), Gold("Al", 7)),
        ("Bo met Al", Gold("Al", 900), Gold("Al", 7)),
        ("Bo met Al.", Gold(" met ", 2), Gold("met", 3)),
        ("A party for Art.", Gold(" art ", None), Gold("Art", 12)),
        ("Tell us of the US.", Gold("US", None), Gold("US", 15)),
        ("In New\u00a0York.", Gold("new york", None), Gold("New\u00a0York", 3)),
        ("李明住在成都。", Gold("成都", None), Gold("成都", 4)),
        ("Bo sails.", Gold("Paris", 0), Gold("Paris", None)),
    ],
)
def test_placing(context, stated, placed):
    assert place_answer(stated, context) == placed


@given(awkward_text, awkward_text.filter(str.strip), awkward_text, st.none() | st.integers(-99, 99))
def test_an_answer_in_the_passage_becomes_an_exact_slice(before, text, after, start):
    context = before + text + after
    gold = place_answer(Gold(text, start), context)
    assert context[gold.start : gold.start + len(text.strip())] == gold.text == gold.text.strip()


@given(awkward_text, awkward_text.filter(str.strip), awkward_text)
def test_a_right_offset_is_kept_and_not_reported(before, text, after):
    stated = Example("q", "What?", before + text + after, (Gold(text, len(before)),))
    example, problems = check_labels(stated, blank_is_no_answer=False)
    assert example.answers == (Gold(text.strip(), len(before + text) - len(text.lstrip())),)
    assert problems == []


@given(awkward_text)
def test_case_is_ignored_without_offsets_drifting(before):
    assert place_answer(Gold("OSLO", None), f"{before} Oslo") == Gold("Oslo", len(before) + 1)


@pytest.mark.parametrize(
    ("answers", "blank_is_no_answer", "checked", "kinds"),
    [
        ((), False, (), []),
        (None, True, None, ["unlabelled"]),
        ((Gold(" ", None),), False, None, ["unlabelled"]),
        ((Gold(" ", None),), True, (), []),
        ((Gold("", 0), Gold("Bo", 1)), True, (Gold("Bo", 0),), ["moved"]),
        ((Gold("Paris", 0),), True, (Gold("Paris", None),), ["not_in_passage"]),
    ],
)
def test_kinds_of_label(answers, blank_is_no_answer, checked, kinds):
    example, problems = check_labels(Example("q", "Who?", "Bo sails.", answers), blank_is_no_answer)
    assert example.answers == checked
    assert [problem.kind for problem in problems] == kinds


def test_blank_questions_and_passages_are_reported():
    _, problems = check_labels(Example("q", "", " ", ()), blank_is_no_answer=False)
    assert [problem.kind for problem in problems] == ["blank_question", "blank_passage"]


def test_one_line_for_each_kind():
    problems = [LabelProblem(id, "moved", "") for id in "aabcd"] + [LabelProblem("e", "unlabelled", "")]
    assert describe_problems(problems) == [
        "Wrong answer offsets, repaired: 5 (a, b, c, ...)",
        "Questions without a label: 1 (e)",
    ]
