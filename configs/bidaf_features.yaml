# BiDAF with word matches, part of speech and term frequency.
trainer:
  max_epochs: 6
data:
  featurizer: {tags: [lemma, pos]}
  excerpt_share: 0.85
model:
  reader:
    class_path: qa_lightning.readers.WordReader
    init_args:
      embeddings:
        - class_path: qa_lightning.nn.WordVectors
      features:
        - class_path: qa_lightning.nn.Matches
        - class_path: qa_lightning.nn.Tag
          init_args: {kind: pos}
        - class_path: qa_lightning.nn.TermFrequency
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
