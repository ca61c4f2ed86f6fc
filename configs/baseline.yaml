# The baseline of Wijaya and Grabowsky's report: a shared GRU, dot-product attention, a linear head.
trainer:
  max_epochs: 2
data:
  questions_together: 8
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
        - class_path: qa_lightning.nn.DotAttention
      head:
        class_path: qa_lightning.nn.LinearHead
      dropout: 0.1
