# The recipe of `qa fit --init` for a transformer.
trainer:
  max_epochs: 2
  gradient_clip_val: 1.0
data:
  batch_size: 16
  questions_together: 1
model:
  optimizer:
    class_path: torch.optim.AdamW
    init_args: {lr: 2.0e-5}
