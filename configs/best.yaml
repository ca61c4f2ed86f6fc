# The parts of `fast`, trained for accuracy and for long documents. It needs no tagger.
trainer:
  max_epochs: 10
data:
  excerpt_share: 0.8
  other_passages: 0.15
model:
  reader:
    class_path: qa_lightning.readers.WordReader
    init_args:
      embeddings:
        - class_path: qa_lightning.nn.WordVectors
        - class_path: qa_lightning.nn.CharacterCNN
          init_args: {filters: [64]}
      mixer:
        class_path: qa_lightning.nn.Projection
      encoder:
        class_path: qa_lightning.nn.ResidualRecurrent
      attention:
        - class_path: qa_lightning.nn.Fusion
      head:
        class_path: qa_lightning.nn.BilinearHead
      dropout: 0.15
  optimizer:
    class_path: qa_lightning.training.optimizers.MuonAdamW
    init_args: {lr: 0.004, decay: 0.1}
