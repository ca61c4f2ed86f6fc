# BiDAF with a character CNN: the final model of Wijaya and Grabowsky's report.
trainer:
  max_epochs: 6
data:
  featurizer: {ascii: true}
  excerpt_share: 0.85
model:
  reader:
    class_path: qa_lightning.readers.WordReader
    init_args:
      embeddings:
        - class_path: qa_lightning.nn.WordVectors
        - class_path: qa_lightning.nn.CharacterCNN
      encoder:
        class_path: qa_lightning.nn.Recurrent
        init_args: {cell: gru}
      attention:
        - class_path: qa_lightning.nn.BiDAFAttention
      head:
        class_path: qa_lightning.nn.BiDAFHead
      dropout: 0.15
  optimizer:
    class_path: qa_lightning.training.optimizers.MuonAdamW
    init_args: {lr: 0.004, decay: 0.1}
