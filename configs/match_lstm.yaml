# Match-LSTM with the boundary pointer (Wang and Jiang 2017), with GRU cells as in Fraisse's report.
trainer:
  max_epochs: 4
model:
  reader:
    class_path: qa_lightning.readers.WordReader
    init_args:
      embeddings:
        - class_path: qa_lightning.nn.WordVectors
      encoder:
        class_path: qa_lightning.nn.Recurrent
        init_args: {cell: gru, bidirectional: false}
      attention:
        - class_path: qa_lightning.nn.MatchRecurrence
          init_args: {cell: gru}
      head:
        class_path: qa_lightning.nn.AnswerPointer
        init_args: {cell: gru}
      dropout: 0.1
  optimizer:
    class_path: qa_lightning.training.optimizers.MuonAdamW
    init_args: {lr: 0.005}
