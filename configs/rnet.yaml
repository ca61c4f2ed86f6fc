# R-Net (Wang et al. 2017).
trainer:
  max_epochs: 8
data:
  excerpt_share: 0.9
model:
  reader:
    class_path: qa_lightning.readers.WordReader
    init_args:
      embeddings:
        - class_path: qa_lightning.nn.WordVectors
        - class_path: qa_lightning.nn.CharacterCNN
      mixer:
        class_path: qa_lightning.nn.Projection
        init_args: {width: 150}
      encoder:
        class_path: qa_lightning.nn.ResidualRecurrent
        init_args: {cell: gru, layers: 3}
      attention:
        - class_path: qa_lightning.nn.MatchRecurrence
          init_args: {hidden: 75, gated: true}
        - class_path: qa_lightning.nn.SelfMatching
          init_args: {hidden: 75}
      head:
        class_path: qa_lightning.nn.AnswerPointer
        init_args: {hidden: 75, from_question: true}
      dropout: 0.1
      keep_bias: -2
  optimizer:
    class_path: qa_lightning.training.optimizers.MuonAdamW
    init_args: {lr: 0.004, decay: 0.1}
