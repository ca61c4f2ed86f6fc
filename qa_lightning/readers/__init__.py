"""Whole models: named tensors in, span scores out, and nothing else."""

from qa_lightning.readers.log_linear import LogLinearReader
from qa_lightning.readers.reader import Batch, Reader
from qa_lightning.readers.transformer import TransformerReader
from qa_lightning.readers.word_reader import WordReader

__all__ = ["Batch", "LogLinearReader", "Reader", "TransformerReader", "WordReader"]
