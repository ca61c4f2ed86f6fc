"""The `data` section of a config."""

from dataclasses import dataclass, field

from qa_lightning.corpus import Columns
from qa_lightning.features.featurizer import Featurizer
from qa_lightning.records import UserError


@dataclass(frozen=True)
class DataSettings:
    """What to train on, and how.

    Args:
        train: A file of labelled questions, or the name of an official SQuAD file.
        dev: The file to score on. By default, the official dev file goes with an official training file,
            and of any other a tenth of the passages is held out.
        columns: How to read a table.
        featurizer: How text becomes the reader's input.
        batch_size: Windows in a training step, over all processes.
        questions_together: How many questions on one passage share a training batch. More is faster,
            fewer gives more varied batches.
        other_passages: For each training window, how many more pair its question with a passage that lacks
            the answer. They teach a reader to search long documents.
        excerpt_share: The share of the epochs, first and rounded down, that show only an excerpt around each
            answer. They take much less time than epochs on whole windows.
        excerpt_tokens: Length of an excerpt.
    """

    train: str = "train-v1.1.json"
    dev: str | None = None
    columns: Columns = field(default_factory=Columns)
    featurizer: Featurizer = field(default_factory=Featurizer)
    batch_size: int = 64
    questions_together: int = 3
    other_passages: float = 0.0
    excerpt_share: float = 0.0
    excerpt_tokens: int = 48

    def __post_init__(self) -> None:
        if min(self.batch_size, self.questions_together, self.excerpt_tokens) < 1:
            raise UserError("data.batch_size, questions_together and excerpt_tokens must be at least 1.")
        if not 0 <= self.excerpt_share <= 1:
            raise UserError("data.excerpt_share must be between 0 and 1.")
        if self.other_passages < 0:
            raise UserError("data.other_passages must be at least 0.")
