"""`qa test`."""

from qa_lightning.training.testing import test as main

__all__ = ["main"]
