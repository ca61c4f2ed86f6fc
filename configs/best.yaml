# The most accurate reader without a pretrained encoder. It needs no tagger, and learns to search long documents.
trainer:
  max_epochs: 16
  check_val_every_n_epoch: 8
data:
  batch_size: 256
  excerpt_share: 0.94
  other_passages: 0.15
model:
  reader:
    class_path: qa_lightning.readers.WordReader
    init_args:
      embeddings:
        - class_path: qa_lightning.nn.WordVectors
          init_args: {hide_words: 0.2, hide_values: 0.15}
        - class_path: qa_lightning.nn.CharacterCNN
          init_args: {filters: [64]}
      mixer:
        class_path: qa_lightning.nn.Projection
        init_args: {width: 192}
      encoder:
        class_path: qa_lightning.nn.ResidualRecurrent
      attention:
        - class_path: qa_lightning.nn.Fusion
          init_args: {layers: 1}
        - class_path: qa_lightning.nn.JointAttention
      head:
        class_path: qa_lightning.nn.BilinearHead
      dropout: 0.2
  optimizer:
    class_path: qa_lightning.training.optimizers.MuonAdamW
    init_args: {lr: 0.006, decay: 0.15}
  overlap_reward: 4
