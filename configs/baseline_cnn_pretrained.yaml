# The baseline with a character CNN whose character vectors are derived from the word vectors.
trainer:
  max_epochs: 2
data:
  featurizer: {ascii: true, character_vectors: words}
  questions_together: 8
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
        - class_path: qa_lightning.nn.DotAttention
      head:
        class_path: qa_lightning.nn.LinearHead
      dropout: 0.1
