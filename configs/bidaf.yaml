# The baseline's encoder under the attention and output layers of BiDAF.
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
        init_args: {cell: gru}
      attention:
        - class_path: qa_lightning.nn.BiDAFAttention
      head:
        class_path: qa_lightning.nn.BiDAFHead
      dropout: 0.15
  optimizer:
    class_path: qa_lightning.training.optimizers.MuonAdamW
    init_args: {lr: 0.004, decay: 0.1}
