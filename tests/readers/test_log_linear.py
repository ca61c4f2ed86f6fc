"""The log-linear reader's tensor arithmetic against plain loops."""

from itertools import product

import numpy as np
import pytest
import torch

from qa_lightning.readers import LogLinearReader
from qa_lightning.readers.reader import tokens_of
from qa_lightning.readers.span_features import TAGS, Spans, dependency_paths, overlap_features
from qa_lightning.records import Inputs
from tests.support import example, featurize

PASSAGE = "Mira keeps twelve hives of bees in the old town. Jon sells the honey of the bees."


@pytest.fixture(scope="module")
def batch():
    features, _ = featurize([example(PASSAGE, "Who sells the honey?")], tags=TAGS)
    return features.batch(np.array([0]))


@pytest.fixture
def passage(batch):
    return tokens_of(batch, TAGS)[0]


def plain(tokens, tag):
    return tokens.ids[tag][tokens.mask].tolist()


def test_roots_of_spans(passage):
    spans, heads = Spans(passage, 4), [i + arc for i, arc in enumerate(plain(passage, "head"))]
    root_positions = spans.root(torch.arange(passage.mask.shape[1])[None])
    for start, extent in product(range(len(heads) - 3), range(4)):
        inside = range(start, start + extent + 1)
        roots = [i for i in inside if heads[i] not in inside or heads[i] == i]
        assert (spans.root_count[0, start, extent], root_positions[0, start, extent]) == (
            len(roots),
            roots[0],
        )


def test_equal_paths_and_only_they_hash_alike(passage):
    labels, heads = plain(passage, "dependency"), [i + arc for i, arc in enumerate(plain(passage, "head"))]

    def ancestors(i):
        return [i] if heads[i] == i else [i, *ancestors(heads[i])]

    def path(source, target):
        up, down = ancestors(source)[:4], ancestors(target)[:4]
        top = next((i for i in up if i in down), None)
        return (
            None
            if top is None
            else tuple(tuple(labels[i] for i in side[: side.index(top)]) for side in (up, down))
        )

    hashes = dependency_paths(passage, torch.arange(len(heads))[None])[0]
    pairs = {(path(i, j), hashes[i, j].item()) for i, j in product(range(len(heads)), repeat=2)}
    assert (None, 0) in pairs
    assert len(pairs) == len(dict(pairs)) == len({value for _, value in pairs}) > 20


def test_overlap_to_the_left_and_right_within_the_sentence(batch):
    passage, question = tokens_of(batch, TAGS)
    same = passage.same(question, "lemma")
    # With a rarity of one half, each matched word moves a feature on by one bin.
    left, right, *_ = overlap_features(Spans(passage, 2), same, torch.full(passage.mask.shape, 0.5))
    matched, sentence = same.any(2)[0].tolist(), plain(passage, "sentence")
    for start in range(len(sentence)):
        found = [i for i, number in enumerate(sentence) if matched[i] and number == sentence[start]]
        assert left[0][0, start, 0] == sum(i < start for i in found)
        assert right[0][0, start, 0] == sum(i > start for i in found)


def test_the_score_is_linear_in_the_weights_and_spans_keep_to_a_sentence(batch, passage):
    reader = LogLinearReader(Inputs(1, 1, tags=TAGS), max_tokens=3, weights=999)

    def scores(weights):
        reader.weights.data = weights
        return reader(batch).span[0]

    first, second = torch.randn(2, 999, generator=torch.Generator().manual_seed(0))
    torch.testing.assert_close(
        scores(first + 2 * second), scores(first) + 2 * scores(second), atol=1e-3, rtol=0
    )
    sentence = plain(passage, "sentence")
    allowed = [
        [i, k]
        for i, k in product(range(len(sentence)), range(3))
        if sentence[i + k : i + k + 1] == [sentence[i]]
    ]
    assert scores(first).isfinite().nonzero().tolist() == allowed
    assert len(set(sentence)) == 2


def test_an_answer_across_two_sentences_teaches_nothing(batch):
    reader = LogLinearReader(Inputs(1, 1, tags=TAGS), weights=999)
    town, jon = torch.tensor([[9], [11]])
    assert reader(batch).log_probability(town, town) < 0 == reader(batch).log_probability(town, jon)
