import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa_lightning.features.cache import unpack
from qa_lightning.features.featurizer import Featurizer
from qa_lightning.features.order import reading_batches, training_batches
from qa_lightning.features.tokens import NO_ANSWER, UNUSABLE, tokenize
from qa_lightning.features.windows import cut_windows, excerpts, trainable, with_other_passages
from qa_lightning.features.words import split_words
from qa_lightning.records import Example, Gold, UserError, lemma_id
from tests.support import example

TEXTS = st.text(st.sampled_from([*"abİé1.,-–'\"()$成都🙂\u0301 \u00a0\t\r\n"]), max_size=40)


def tokens_of(*examples, **settings):
    return tokenize(examples, Featurizer(**settings), split_words)


def labelled_text(context, answer, **settings):
    tokens = tokens_of(example(context, answer=answer), **settings)
    first, last = tokens["answer"][0]
    return context[tokens["offsets"][first, 0] : tokens["offsets"][last, 1]], tokens["widened"][0]


@given(TEXTS, st.sampled_from(["en", "zh"]))
def test_tokens_are_the_text_at_their_offsets_and_cover_all_of_it(context, language):
    tokens = tokens_of(example(context), language=language)
    passage = slice(*tokens["passage"][0])
    texts = [unpack(tokens["words"])[word] for word in tokens["word"][passage]]
    assert texts == [context[start:end] for start, end in tokens["offsets"][passage]]
    assert "".join(texts) == "".join(context.split())


@pytest.mark.parametrize(
    ("context", "answer"),
    [
        ("İzmir 🙂  cafe\u0301\r\nopened in\u00a01921.", "1921"),
        ("The mill ran 1871–1902 only.", "1902"),
        ("李明住在成都。", "成都"),
        ("Oslo is where Mira met Jon", "Oslo"),
        ("Oslo is where Mira met Jon", "Jon"),
        ("It closed after the war.[3] Nobody came.", "the war"),
        ("Bring tea and/or coffee.", "tea"),
    ],
)
def test_answers_land_on_exact_tokens(context, answer):
    assert labelled_text(context, answer) == (answer, False)


def test_an_answer_inside_a_word_is_widened_and_counted():
    assert labelled_text("The lighting failed.", "light") == ("lighting", True)


def test_no_answer_and_unusable_labels_differ():
    labels = [(), None, (Gold("Paris", None),), (Gold("Paris", None), Gold("Bo", 0))]
    tokens = tokens_of(*(Example(str(n), "Who?", "Bo sails.", answers) for n, answers in enumerate(labels)))
    assert tokens["answer"][:, 0].tolist() == [NO_ANSWER, UNUSABLE, UNUSABLE, 0]
    assert trainable(tokens, cut_windows(tokens, 9, 0)).tolist() == [True, False, False, True]


def test_tags_line_up_with_tokens_across_odd_white_space():
    tokens = tokens_of(example("Mira  kept\n\nbees in Oslo."), tags=("lemma", "entity", "head"))
    assert tokens["lemma"][:3].tolist() == [lemma_id(word) for word in ("mira", "keep", "bee")]
    assert (tokens["entity"][1:5] > 0).tolist() == [False, False, False, True]
    assert tokens["head"][:3].tolist() == [1, 0, -1]


def test_a_missing_pipeline_or_language_names_the_way_out():
    with pytest.raises(UserError, match="python -m spacy download xx_absent_lg"):
        tokens_of(example("Bo"), tags=("pos",), pipeline="xx_absent_lg")
    with pytest.raises(UserError, match="'klingon'"):
        tokens_of(example("Bo"), language="klingon")


@given(st.integers(1, 70), st.integers(1, 25), st.data())
def test_windows_cover_every_token_and_hold_the_label_where_it_fits(length, size, data):
    overlap, first = data.draw(st.integers(0, size - 1)), data.draw(st.integers(0, length - 1))
    last = data.draw(st.integers(first, length - 1))
    tokens = {
        "passage": np.array([[5, 5 + length]]),
        "question": np.array([[0, 5]]),
        "answer": np.array([[first, last]]) + 5,
    }
    windows = cut_windows(tokens, size, overlap)
    covered = [set(range(start - 5, stop - 5)) for start, stop in windows.passage]
    assert set().union(*covered) == set(range(length))
    assert max(map(len, covered)) <= size
    assert len(covered) == 1 or not covered[-1] <= covered[-2]
    for inside, label in zip(covered, windows.answer.tolist(), strict=True):
        assert label == (
            [first - min(inside), last - min(inside)] if {first, last} <= inside else [NO_ANSWER] * 2
        )
    assert trainable(tokens, windows)[0] or last - first > overlap


@pytest.mark.parametrize("overlap", [20, 21, -1])
def test_windows_that_would_skip_text_are_refused(overlap):
    with pytest.raises(UserError, match="overlap"):
        Featurizer(window=20, overlap=overlap)


def test_batches_hold_each_window_once_and_follow_from_seed_and_epoch():
    lengths = np.random.default_rng(0).integers(20, 300, 100)
    ends = np.cumsum(lengths)
    passages = np.repeat(np.column_stack([ends - lengths, ends]), 5, 0)
    windows = cut_windows({"passage": passages, "question": passages, "answer": passages - [0, 1]}, 400, 0)

    def order(seed=0, epoch=0, together=1):
        random = np.random.default_rng([seed, epoch])
        return [batch.tolist() for batch in training_batches(windows, windows.lengths, 16, together, random)]

    for batches in (order(), order(together=3), reading_batches(windows, windows.lengths, 16)):
        assert sorted(np.concatenate(batches)) == list(range(500))
        assert (
            sum(windows.lengths[batch].max() * len(batch) for batch in batches) < 1.1 * windows.lengths.sum()
        )
    assert order() == order()
    assert order() != order(seed=1) != order(epoch=1) != order()


@given(
    st.lists(st.integers(1, 30), min_size=1, max_size=15), st.sampled_from([0.3, 1, 2.5]), st.integers(0, 9)
)
def test_other_passages_are_windows_of_another_passage_and_have_no_answer(lengths, share, seed):
    contexts = [f"p{number} " * length for number, length in enumerate(lengths)]
    examples = [example(context, question, context.split()[0]) for context in contexts for question in "ab"]
    tokens = tokens_of(*examples)
    windows = cut_windows(tokens, 12, 4)
    count = len(windows.example)
    paired = with_other_passages(tokens, windows, share, np.random.default_rng(seed))
    np.testing.assert_equal(paired.select(slice(count)), windows)
    added = paired.select(slice(count, None))
    assert len(added.example) == (round(share * count) if len(contexts) > 1 else 0)
    assert (added.answer == NO_ANSWER).all()
    for asked, shown in zip(added.example, added.passage.tolist(), strict=True):
        assert shown in windows.passage.tolist()
        assert shown[0] not in range(*tokens["passage"][asked])


@given(st.integers(1, 40), st.integers(1, 15), st.integers(0, 99), st.data())
def test_an_excerpt_lies_in_its_window_and_keeps_the_answer(length, size, seed, data):
    words = [f"w{number}x" for number in range(length)]
    first = data.draw(st.integers(0, length - 1))
    answer = " ".join(words[first : first + data.draw(st.integers(1, 6))])
    windows = cut_windows(tokens_of(example(" ".join(words), "Which?", answer)), 20, 8)
    short = excerpts(windows, size, np.random.default_rng(seed))
    for (_, (start, stop), gold), (_, (new_start, new_stop), new_gold) in zip(
        zip(*windows, strict=True), zip(*short, strict=True), strict=True
    ):
        assert start <= new_start < new_stop <= stop
        assert new_stop - new_start == min(max(size, gold[1] - gold[0] + 1), stop - start)
        if gold[0] == NO_ANSWER:
            assert list(new_gold) == [NO_ANSWER] * 2
        else:
            assert list(new_start + new_gold) == list(start + gold)
            assert 0 <= new_gold[0] <= new_gold[1] < new_stop - new_start
