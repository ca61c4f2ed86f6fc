# A few steps, to see that a config runs.
trainer:
  check_val_every_n_epoch: 1
  max_epochs: 1
  limit_train_batches: 5
  limit_val_batches: 6
