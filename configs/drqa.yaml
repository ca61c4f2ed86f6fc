# The document reader of DrQA (Chen et al. 2017).
trainer:
  max_epochs: 7
data:
  featurizer: {tags: [lemma, pos, entity]}
  excerpt_share: 0.72
model:
  decoder: {max_answer_tokens: 15}
  reader:
    class_path: qa_lightning.readers.WordReader
    init_args:
      embeddings:
        - class_path: qa_lightning.nn.WordVectors
      mixer:
        class_path: qa_lightning.nn.Projection
      features:
        - class_path: qa_lightning.nn.Matches
        - class_path: qa_lightning.nn.Tag
          init_args: {kind: pos}
        - class_path: qa_lightning.nn.TermFrequency
        - class_path: qa_lightning.nn.Tag
          init_args: {kind: entity}
        - class_path: qa_lightning.nn.AlignedEmbedding
      encoder:
        class_path: qa_lightning.nn.Recurrent
        init_args: {cell: lstm, hidden: 128, layers: 3, concatenate: true}
      question_encoder:
        class_path: qa_lightning.nn.Recurrent
        init_args: {cell: lstm, hidden: 128, layers: 3, concatenate: true}
      head:
        class_path: qa_lightning.nn.BilinearHead
      dropout: 0.2
  optimizer:
    class_path: qa_lightning.training.optimizers.MuonAdamW
    init_args: {lr: 0.004, decay: 0.1}
