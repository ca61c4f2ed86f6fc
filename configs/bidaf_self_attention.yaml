# BiDAF with three encoder layers and R-Net's self-matching before the modelling layer.
trainer:
  max_epochs: 6
data:
  excerpt_share: 0.85
model:
  reader:
    class_path: qa_lightning.readers.WordReader
    init_args:
      embeddings:
        - class_path: qa_lightning.nn.WordVectors
      encoder:
        class_path: qa_lightning.nn.Recurrent
        init_args: {cell: gru, layers: 3}
      attention:
        - class_path: qa_lightning.nn.BiDAFAttention
        - class_path: qa_lightning.nn.SelfMatching
      head:
        class_path: qa_lightning.nn.BiDAFHead
      dropout: 0.15
  optimizer:
    class_path: qa_lightning.training.optimizers.MuonAdamW
    init_args: {lr: 0.004, decay: 0.1}
