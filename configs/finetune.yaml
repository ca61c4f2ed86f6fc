# The recipe of `qa fit --init` for a word reader, on a few hundred to a few thousand questions.
trainer:
  max_epochs: 3
data:
  batch_size: 32
model:
  optimizer:
    class_path: qa_lightning.training.optimizers.MuonAdamW
    init_args: {lr: 0.001}
