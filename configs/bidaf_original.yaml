# BiDAF as Seo et al. (2017) define it.
trainer:
  max_epochs: 6
  callbacks:
    - class_path: lightning.pytorch.callbacks.EMAWeightAveraging
      init_args: {decay: 0.995}
data:
  excerpt_share: 0.85
model:
  reader:
    class_path: qa_lightning.readers.WordReader
    init_args:
      embeddings:
        - class_path: qa_lightning.nn.WordVectors
        - class_path: qa_lightning.nn.CharacterCNN
          init_args: {filters: [100], kernel: 5}
      mixer:
        class_path: qa_lightning.nn.Highway
      encoder:
        class_path: qa_lightning.nn.Recurrent
        init_args: {cell: lstm}
      attention:
        - class_path: qa_lightning.nn.BiDAFAttention
      head:
        class_path: qa_lightning.nn.BiDAFHead
      dropout: 0.15
  optimizer:
    class_path: qa_lightning.training.optimizers.MuonAdamW
    init_args: {lr: 0.004, decay: 0.1}
