# The quickest way to a good reader: 64,000 training questions, seen once, and no tagger.
trainer:
  max_epochs: 1
  limit_train_batches: 1000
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
  optimizer:
    class_path: qa_lightning.training.optimizers.MuonAdamW
    init_args: {lr: 0.01}
