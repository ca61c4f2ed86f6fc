# Fine-tunes a pretrained encoder, with a recipe for a GPU. --data.featurizer.subwords names another.
trainer:
  max_epochs: 2
  gradient_clip_val: 1.0
data:
  featurizer: {subwords: FacebookAI/roberta-base, window: 384, overlap: 128}
  batch_size: 32
  questions_together: 1
model:
  reader:
    class_path: qa_lightning.readers.TransformerReader
  decoder: {max_answer_tokens: 30}
  optimizer:
    class_path: torch.optim.AdamW
    init_args: {lr: 3.0e-5}
  warmup_steps: 500
  decay_share: 0.9
