"""The settings that decide how text becomes arrays."""

from dataclasses import dataclass

from qa_lightning.features.tagging import TagName
from qa_lightning.records import UserError


@dataclass(frozen=True)
class Featurizer:
    """How text becomes a reader's input.

    Args:
        language: The spaCy language code whose tokenizer is used.
        tags: What a tagger adds to each token. Tagging is slow, so ask only for what the reader uses.
        pipeline: The spaCy pipeline that does the tagging, by name or folder.
        vectors: A spaCy pipeline, a GloVe name such as glove.6B.100d, or a file in GloVe's text format.
            With null, each word gets a fixed random vector.
        frequent_words: How many of the source's most frequent words join the training words in the table.
        character_vectors: Pretrained character vectors: a file in GloVe's text format, or "words" to derive
            them from the word vectors.
        ascii: Transliterate words to ASCII for the character embedding.
        subwords: A pretrained encoder, by its Hugging Face name or folder. Its tokenizer then replaces all
            the settings above.
        window: The most passage tokens that the reader sees at once.
        overlap: Tokens shared by neighbouring windows.
    """

    language: str = "en"
    tags: tuple[TagName, ...] = ()
    pipeline: str = "en_core_web_lg"
    vectors: str | None = "en_core_web_lg"
    frequent_words: int = 100_000
    character_vectors: str | None = None
    ascii: bool = False
    subwords: str | None = None
    window: int = 400
    overlap: int = 64

    def __post_init__(self) -> None:
        if not 0 <= self.overlap < self.window:
            raise UserError(
                f"The overlap ({self.overlap}) must be at least 0 and less than the window ({self.window}), "
                "or the windows would not cover the passage."
            )
