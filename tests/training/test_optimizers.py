import pytest
import torch

from qa_lightning.training.optimizers import MuonAdamW, learning_rate_factor


@pytest.mark.parametrize("shape", [(6, 9), (9, 6)])
def test_matrices_follow_torchs_muon_and_vectors_its_adamw(shape):
    torch.manual_seed(0)
    ours = [torch.randn(shape, requires_grad=True), torch.randn(5, requires_grad=True)]
    theirs = [weight.detach().clone().requires_grad_() for weight in ours]
    optimizers = [
        MuonAdamW(ours, lr=0.1, decay=0.5),
        torch.optim.Muon(theirs[:1], lr=0.1, weight_decay=0.5, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(theirs[1:], lr=0.1, weight_decay=0.5, betas=(0.9, 0.99)),
    ]
    for _ in range(3):
        for weight, twin in zip(ours, theirs, strict=True):
            weight.grad = torch.randn_like(weight)
            twin.grad = weight.grad.clone()
        for optimizer in optimizers:
            optimizer.step()
    torch.testing.assert_close(ours, theirs, atol=0.005, rtol=0)  # torch's rounds to bf16 on any machine.


def test_the_schedule_rises_holds_and_falls():
    factors = [
        learning_rate_factor(step, total=100, warmup_steps=4, decay_share=0.5) for step in (0, 3, 50, 75, 100)
    ]
    assert factors == [0.25, 1, 1, 0.5, 0]
