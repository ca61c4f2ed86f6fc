# GloVe vectors in place of spaCy's. The first use downloads 822 MB.
data:
  featurizer: {vectors: glove.6B.100d}
