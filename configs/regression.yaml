# The logistic regression of Rajpurkar et al. (2016), on hashed features of each span.
trainer:
  max_epochs: 2
data:
  featurizer: {tags: [lemma, pos, entity, dependency, head, sentence], vectors: null}
  questions_together: 1
model:
  reader:
    class_path: qa_lightning.readers.LogLinearReader
  optimizer:
    class_path: torch.optim.Adagrad
    init_args: {lr: 0.1, initial_accumulator_value: 0.001}
