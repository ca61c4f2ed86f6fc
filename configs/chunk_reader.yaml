# The Dynamic Chunk Reader (Yu et al. 2016).
trainer:
  max_epochs: 4
data:
  featurizer: {tags: [lemma, pos, entity]}
  excerpt_share: 0.75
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
        - class_path: qa_lightning.nn.Tag
          init_args: {kind: entity}
      encoder:
        class_path: qa_lightning.nn.Recurrent
        init_args: {cell: gru}
      attention:
        - class_path: qa_lightning.nn.DotAttention
      head:
        class_path: qa_lightning.nn.ChunkHead
      dropout: 0.1
  optimizer:
    class_path: qa_lightning.training.optimizers.MuonAdamW
    init_args: {lr: 0.004, decay: 0.1}
