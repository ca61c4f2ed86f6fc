# One process for each GPU, on one machine or several. See docs/training.md.
trainer:
  strategy: ddp
  devices: auto
