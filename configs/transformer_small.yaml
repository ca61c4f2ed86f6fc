# Fine-tunes a small pretrained encoder, with a recipe for a CPU.
trainer:
  max_epochs: 2
  gradient_clip_val: 1.0
  accumulate_grad_batches: 2  # Batches of 32 would take twice the memory.
data:
  featurizer: {subwords: sentence-transformers/all-MiniLM-L12-v2, window: 384, overlap: 128}
  batch_size: 16
  questions_together: 1
model:
  reader:
    class_path: qa_lightning.readers.TransformerReader
    init_args: {attention: eager, dropout: 0}
  decoder: {max_answer_tokens: 30}
  optimizer:
    class_path: torch.optim.AdamW
    init_args: {lr: 1.0e-4}
  warmup_steps: 300
  decay_share: 0.9
