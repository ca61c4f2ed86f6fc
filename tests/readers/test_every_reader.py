"""One suite for every row's reader, and for every pairing of an attention with a head."""

from itertools import product

import numpy as np
import pytest
import torch
import yaml
from torch.testing import assert_close

from qa_lightning import nn as parts
from qa_lightning.decoding import Decoder, merge_windows
from qa_lightning.features.featurizer import Featurizer
from qa_lightning.inference.blueprint import build_reader
from qa_lightning.inference.model import Model, load_model
from qa_lightning.machine import autocast, cast_ahead, default_precision
from qa_lightning.records import Inputs, UserError
from qa_lightning.training.optimizers import MuonAdamW
from tests.support import CONFIGS, ROWS, example, featurize

TAGS = ("lemma", "pos", "entity", "dependency", "head", "sentence")
HIVES = "Mira keeps twelve hives of bees in Oslo. Jon sells the honey on Fridays."
EXAMPLES = [
    example("Bo sails.", "Who sails?", "Bo"),
    example(HIVES, "Where does Mira keep bees?", "Oslo"),
    example(HIVES, "When does Jon sell the honey that the bees make?", "on Fridays"),
    example("Oslo is where Mira met Jon", "Whom did Mira meet?", "Jon"),
    example("Bo", "Is it?", "Bo"),
    example(
        "The old boat sails " * 74 + "to Donaudampfschifffahrtskapitaen.",
        "Where does the boat go on Sundays?",
    ),
]
SHORT, TINY, LONG = np.arange(4), np.array([4]), 5


def part(name, **init_args):
    return {"class_path": f"qa_lightning.nn.{name}", "init_args": init_args}


def word_reader(**changes):
    slots = {
        "embeddings": [part("WordVectors"), part("CharacterCNN", filters=[8], kernel=5)],
        "encoder": part("Recurrent", hidden=8),
        "head": part("LinearHead"),
    }
    return {"class_path": "qa_lightning.readers.WordReader", "init_args": slots | changes}


def names(base):
    return sorted(kind.__name__ for kind in base.__subclasses__() if kind.__name__ in parts.__all__)


BLUEPRINTS = {
    row: yaml.safe_load((CONFIGS / f"{row}.yaml").read_text())["model"]["reader"] for row in ROWS
} | {
    f"{attention}+{head}": word_reader(attention=[part(attention)], head=part(head))
    for attention, head in product(names(parts.Attention), names(parts.Head))
}
BLUEPRINTS["every feature, shared encoder, LSTM cells"] = word_reader(
    mixer=part("Highway", width=12),
    features=[part(name) for name in names(parts.WordFeature)],
    attention=[part("MatchRecurrence", cell="lstm", hidden=8), part("SelfMatching", cell="lstm", hidden=8)],
    head=part("AnswerPointer", cell="lstm"),
)


@pytest.fixture(scope="module")
def prepared():
    return featurize(EXAMPLES, tags=TAGS)


@pytest.fixture(params=BLUEPRINTS)
def model(request, prepared):
    torch.manual_seed(0)
    featurizer, vocabulary = Featurizer(tags=TAGS, vectors=None), prepared[1]
    reader = build_reader(BLUEPRINTS[request.param], vocabulary.inputs(featurizer))
    for weight in reader.parameters():  # Weights that start at zero would hide faults.
        weight.data += 0.02 * torch.randn_like(weight)
    return Model(reader.eval(), BLUEPRINTS[request.param], featurizer, vocabulary, Decoder())


def loss_of(reader, batch):
    return -reader(batch).log_probability(*batch["answer"].unbind(1)).mean()


def test_scores_do_not_depend_on_the_rest_of_the_batch(model, prepared):
    together = model.reader(prepared[0].batch(np.array([LONG, 0, 1, 2]))).band(3)
    for window in (0, 2):
        alone = model.reader(prepared[0].batch(np.array([window]))).band(3)[0]
        assert_close(together[1 + window, : len(alone)], alone, atol=1e-5, rtol=1e-5)
        assert together[1 + window, len(alone) :].isneginf().all()


@torch.inference_mode()
def test_casting_the_weights_ahead_changes_no_score(model, prepared):
    def scores():
        with autocast("cpu"):
            return model.reader(prepared[0].batch(SHORT))

    before = scores()
    cast_ahead(model.reader, "cpu")
    assert_close(scores(), before, atol=0, rtol=0)


@pytest.mark.parametrize("bf16", [False, True])
def test_every_weight_gets_a_finite_gradient(model, prepared, bf16):
    if bf16 and default_precision("cpu") != "bf16-mixed":
        pytest.skip("this CPU has no bf16 instructions")
    batch = prepared[0].batch(np.arange(5))
    exact = loss_of(model.reader, batch).item()
    with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
        assert loss_of(model.reader, batch).item() == pytest.approx(exact, rel=0.03)
        loss = loss_of(model.reader.train(), batch)
    loss.backward()
    for name, weight in model.reader.named_parameters():
        assert weight.grad.isfinite().all(), name
        # A pointer that starts from zero multiplies this one by zero.
        assert weight.grad.any() or name == "head.cell.weight_hh", name


def test_a_saved_model_gives_the_same_scores(model, prepared, tmp_path):
    model.save(tmp_path / "model")
    batch = prepared[0].batch(SHORT)
    assert_close(load_model(tmp_path / "model").reader(batch), model.reader(batch), atol=0, rtol=0)


def test_a_passage_of_one_token_has_one_answer(model, prepared):
    (found,) = model.decoder.candidates(model.reader(prepared[0].batch(TINY)), top_k=20)
    (answer,) = merge_windows(EXAMPLES, prepared[0], {4: found}, top_k=20)[4]
    assert (answer.text, answer.score) == ("Bo", pytest.approx(1))


@pytest.mark.parametrize("model", ROWS, indirect=True)
def test_each_row_can_overfit(model, prepared):
    batch, optimizer = prepared[0].batch(SHORT), MuonAdamW(model.reader.parameters(), lr=0.01)
    for _ in range(60):
        optimizer.zero_grad()
        (loss := loss_of(model.reader, batch)).backward()
        optimizer.step()
        if loss < 0.1:
            break
    found = dict(enumerate(model.decoder.candidates(model.reader(batch))))
    assert [best.text for (best,) in merge_windows(EXAMPLES[:4], prepared[0], found)] == [
        "Bo",
        "Oslo",
        "on Fridays",
        "Jon",
    ]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        (
            {"attention": [part("BiDAFAttention"), part("DotAttention")]},
            "DotAttention .* widths are 64 and 16",
        ),
        ({"features": [part("Matches"), part("Tag")]}, r"tags to \[lemma, pos\]"),
        ({"embeddings": []}, "at least one"),
    ],
)
def test_an_impossible_combination_is_refused_with_the_reason(changes, reason):
    with pytest.raises(UserError, match=reason):
        build_reader(word_reader(**changes), Inputs(4, 9))
