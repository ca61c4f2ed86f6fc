import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa_lightning.corpus import hold_out
from qa_lightning.records import Example, Gold, UserError

BO = (Gold("Bo", 0),)


def questions(passages, answers=BO, verb="owns"):
    return [
        Example(f"{verb}{n}{k}", "Who?", f"Bo {verb} {n}.", answers) for n in range(passages) for k in "ab"
    ]


@given(st.permutations(questions(20)))
def test_the_same_whole_passages_are_held_out_in_any_order(examples):
    train, dev = hold_out(examples)
    assert {example.id for example in dev} == {"owns13a", "owns13b", "owns17a", "owns17b"}
    assert train == [example for example in examples if example not in dev]


@pytest.mark.parametrize("share", [0.01, 0.99])
def test_both_sides_get_usable_labels(share):
    unusable = questions(20, None, "sees") + questions(20, (Gold("Paris", None),), "hears")
    train, dev = hold_out(questions(2) + unusable, share)
    assert [example.answers for example in dev] == [BO] * 2
    assert train[0].answers == BO


def test_a_passage_pasted_twice_is_one_passage():
    pasted = Example("again", "Why?", "Bo  owns 0.\r\n", ())
    with pytest.raises(UserError, match="2 or more passages with usable labels, not 1"):
        hold_out([*questions(1), pasted])


def test_the_share_must_leave_two_sides():
    with pytest.raises(UserError, match="between 0 and 1"):
        hold_out(questions(5), 1)
