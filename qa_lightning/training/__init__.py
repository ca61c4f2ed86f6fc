"""Training and testing: the only package that imports Lightning, torchmetrics and wandb."""
