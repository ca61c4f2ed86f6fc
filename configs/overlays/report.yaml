# The training recipe of Wijaya and Grabowsky's report, for any word reader. Adam, the width of the
# vectors and keeping them frozen are our assumptions. The learning rate is constant.
trainer:
  max_epochs: 10
data:
  featurizer: {vectors: glove.6B.100d, window: 300}
  batch_size: 60
  questions_together: 1
  excerpt_share: 0
model:
  reader:
    init_args: {dropout: 0.2}
  optimizer:
    class_path: torch.optim.Adam
    init_args: {lr: 0.001, weight_decay: 1.0e-5}
  warmup_steps: 0
  decay_share: 0
