# A W&B sweep. From the project's root: wandb sweep --project qa_lightning configs/sweeps/bidaf_cnn.yaml
command: [qa, fit, --config, configs/bidaf_cnn.yaml, "${args}"]
program: qa
method: bayes
run_cap: 20
metric: {name: dev/f1, goal: maximize}
parameters:
  model.optimizer.init_args.lr: {distribution: log_uniform_values, min: 0.0005, max: 0.008}
  model.reader.init_args.dropout: {distribution: uniform, min: 0.0, max: 0.3}
  model.reader.init_args.encoder.init_args.hidden: {values: [64, 100, 128]}
  model.reader.init_args.head.init_args.hidden: {values: [64, 100, 128]}
