# A few steps, to see that a config runs.
trainer:
  max_epochs: 1
  limit_train_batches: 5
  limit_val_batches: 2
