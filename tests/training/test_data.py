from collections import defaultdict
from functools import partial

import pytest
import torch
import yaml
from lightning import Trainer
from lightning.pytorch.callbacks import LambdaCallback

from qa_lightning.features.featurizer import Featurizer
from qa_lightning.inference.blueprint import build_reader
from qa_lightning.training.data import QADataModule
from qa_lightning.training.module import QAModule
from qa_lightning.training.trainer import TRAINER_DEFAULTS, set_up_process
from tests.support import CONFIGS, SAMPLE


@pytest.mark.parametrize(
    ("length", "excerpted"),
    [
        ({"max_epochs": 5}, [True, True, True, True, False]),
        ({"max_epochs": 1}, [False]),
        ({"max_epochs": 5, "max_steps": 4}, [True, False]),
        ({"max_epochs": 5, "max_steps": 3, "accumulate_grad_batches": 2}, [True, True, False]),
    ],
)
def test_a_run_starts_on_excerpts_and_ends_on_whole_windows(length, excerpted, workdir):
    set_up_process()
    widths = defaultdict(list)
    watch = LambdaCallback(
        on_train_batch_start=lambda trainer, _, pieces, index: widths[trainer.current_epoch].append(
            pieces[0]["passage"].shape[1]
        )
    )
    data = QADataModule(
        train=str(SAMPLE / "train.json"),
        featurizer=Featurizer(vectors=None),
        batch_size=4,
        excerpt_share=0.8,
        excerpt_tokens=20,
    )
    blueprint = yaml.safe_load((CONFIGS / "baseline.yaml").read_text())["model"]["reader"]
    limits = {"limit_train_batches": 2, "limit_val_batches": 0, "enable_progress_bar": False}
    trainer = Trainer(accelerator="cpu", callbacks=[watch], **TRAINER_DEFAULTS, **limits, **length)
    trainer.fit(QAModule(partial(build_reader, blueprint)), data)
    assert [max(epoch) <= 20 for epoch in widths.values()] == excerpted


def test_a_batch_in_pieces_gives_the_gradient_of_the_whole_one(workdir, monkeypatch):
    blueprint = yaml.safe_load((CONFIGS / "bidaf_cnn.yaml").read_text())["model"]["reader"]
    blueprint["init_args"]["dropout"] = 0
    set_up_process()
    counts, gradients = [], []
    watch = LambdaCallback(
        on_train_batch_start=lambda trainer, _, pieces, index: counts.append(len(pieces)),
        on_after_backward=lambda _, module: gradients.append([w.grad.clone() for w in module.parameters()]),
    )
    for tokens in (10_000, 100):
        monkeypatch.setattr("qa_lightning.training.data._PIECE_TOKENS", tokens)
        torch.manual_seed(0)
        data = QADataModule(
            train=str(SAMPLE / "train.json"), featurizer=Featurizer(vectors=None), batch_size=7
        )
        limits = {"max_steps": 1, "limit_val_batches": 0, "enable_progress_bar": False}
        trainer = Trainer(accelerator="cpu", callbacks=[watch], **TRAINER_DEFAULTS, **limits)
        trainer.fit(QAModule(partial(build_reader, blueprint), overlap_reward=1), data)
    assert counts[0] == 1 < counts[1]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)
