"""`qa fit`."""

from qa_lightning.training.fitting import fit as main

__all__ = ["main"]
