from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from qa_lightning.decoding import Decoder, merge_windows
from qa_lightning.nn.scores import boundary_scores
from tests.support import example, featurize


def decode(examples, features, start, end, decoder=None, top_k=1):
    """Answers from scores given for each token of the data set, whatever window it is in."""
    batch = features.batch(np.arange(len(features.windows.example)))
    mask = batch["passage"][batch["passage_row"]] > 0
    positions = (torch.tensor(features.windows.passage[:, :1]) + torch.arange(mask.shape[1])) * mask
    scores = boundary_scores(torch.as_tensor(start)[positions], torch.as_tensor(end)[positions], mask)
    return merge_windows(
        examples, features, dict(enumerate((decoder or Decoder()).candidates(scores, top_k))), top_k
    )


@given(st.integers(1, 30), st.integers(4, 12), st.integers(1, 4), st.integers(1, 6), st.integers(0, 99))
def test_windows_give_the_best_distinct_spans_of_the_whole_passage(length, window, longest, top_k, seed):
    tokens = [f"w{index}" for index in range(length)]
    examples = [example("  ".join(tokens))]
    features, _ = featurize(examples, window=window, overlap=3)
    start, end = torch.randn(2, length, generator=torch.Generator().manual_seed(seed))

    (answers,) = decode(examples, features, start, end, Decoder(longest), top_k)

    spans = [(i, j) for i, j in product(range(length), repeat=2) if 0 <= j - i < longest]
    best = sorted(spans, key=lambda span: -(start[span[0]] + end[span[1]]))[:top_k]
    assert [answer.text.split() for answer in answers] == [tokens[i : j + 1] for i, j in best]
    assert all(examples[0].context[answer.start : answer.end] == answer.text for answer in answers)
    assert 0 < sum(answer.score for answer in answers) <= 1 + 1e-6


def test_offsets_count_code_points():
    examples = [example("İzmir 🙂  cafe\u0301\r\nopened in\u00a01921.")]
    scores = [0.0, 0, 0, 0, 0, 9, 0]
    ((answer,),) = decode(examples, featurize(examples)[0], scores, scores)
    assert (answer.text, answer.start, answer.end, answer.score) == (
        "1921",
        26,
        30,
        pytest.approx(1, abs=0.01),
    )


def test_empty_passages_and_questions_get_empty_answers_in_order():
    examples = [example(""), example(" \n\t"), example("Bo sails."), example("Bo sails.", " ")]
    scores = [0.0] * 2 + [1, 0, 0]
    assert [best.text for (best,) in decode(examples, featurize(examples)[0], scores, scores)] == [
        "",
        "",
        "Bo",
        "",
    ]


def test_separate_argmaxes_give_nothing_when_the_end_comes_first():
    examples = [example("one two three")]
    arguments = examples, featurize(examples)[0], [0.0, 2, 1], [3.0, 0, 2.5]
    assert decode(*arguments)[0][0].text == "two three"
    assert decode(*arguments, Decoder(separate_argmax=True))[0][0].text == ""
