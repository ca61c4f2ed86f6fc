"""The parts of a reader, in plain torch.

A part is told its input widths and reports its `output_width`. Shapes are written with B for questions,
T for passage positions, J for question positions and V for the distinct words of a batch.
"""

from qa_lightning.nn.attention import Attention, BiDAFAttention, DotAttention, SelfMatching
from qa_lightning.nn.embeddings import CharacterCNN, Embedding, Highway, Mixer, Projection, WordVectors
from qa_lightning.nn.encoders import Encoder, Recurrent, ResidualRecurrent
from qa_lightning.nn.fusion import Fusion, JointAttention
from qa_lightning.nn.heads import AnswerPointer, BiDAFHead, BilinearHead, ChunkHead, Head, LinearHead
from qa_lightning.nn.masking import Tokens, masked_softmax
from qa_lightning.nn.match import MatchRecurrence
from qa_lightning.nn.scores import BoundaryScores, Scores, SpanScores
from qa_lightning.nn.word_features import AlignedEmbedding, Matches, Tag, TermFrequency, WordFeature

__all__ = [
    "AlignedEmbedding",
    "AnswerPointer",
    "Attention",
    "BiDAFAttention",
    "BiDAFHead",
    "BilinearHead",
    "BoundaryScores",
    "CharacterCNN",
    "ChunkHead",
    "DotAttention",
    "Embedding",
    "Encoder",
    "Fusion",
    "Head",
    "Highway",
    "JointAttention",
    "LinearHead",
    "MatchRecurrence",
    "Matches",
    "Mixer",
    "Projection",
    "Recurrent",
    "ResidualRecurrent",
    "Scores",
    "SelfMatching",
    "SpanScores",
    "Tag",
    "TermFrequency",
    "Tokens",
    "WordFeature",
    "WordVectors",
    "masked_softmax",
]
