"""Setting up spaCy. It is imported only here, and only when needed: a prepared cache trains without it."""

from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qa_lightning.records import UserError

if TYPE_CHECKING:
    from spacy.language import Language

# spaCy's own rules leave "1871–1902", "and/or", "war.[3]" and "5%" whole, and answers often end inside them.
_ALWAYS_SPLIT = r"[-‐-―−/\\()\[\]{}<>\"“”«»;!?%+=~×$£€¥°#*|_]"
# Chinese and Japanese are written without spaces, so each of their characters becomes a token.
UNSPACED = r"\u3000-\u9fff\uff01-\uff0f\uff1a-\uff1f"
_SPLIT_INSIDE = [
    _ALWAYS_SPLIT,
    rf"[{UNSPACED}]",
    r"(?<!\d)[,:]|[,:](?!\d)",
    r"(?<=[^\W\d_]{2})\.(?=\d)|(?<=\w\w)\.(?=[^\w.])",
]


def load_pipeline(name: str, exclude: Collection[str]) -> Language:
    import spacy

    if not (spacy.util.is_package(name) or Path(name).is_dir()):
        raise UserError(f"The spaCy pipeline {name} is not installed. Run: python -m spacy download {name}")
    return spacy.load(name, exclude=list(exclude))


@cache
def blank_pipeline(language: str) -> Language:
    """The language's tokenizer, splitting at more punctuation than it usually does."""
    import spacy
    from spacy.attrs import IS_SPACE, LANG
    from spacy.tokenizer import Tokenizer
    from spacy.util import compile_infix_regex, compile_prefix_regex, compile_suffix_regex

    try:
        nlp = spacy.blank(language)
    except ImportError as error:
        raise UserError(f"spaCy cannot tokenise the language {language!r}: {error}") from None
    # Working out a new word's shape and other unused traits would take half of the time.
    vocab: Any = nlp.vocab
    vocab.lex_attr_getters = {trait: vocab.lex_attr_getters[trait] for trait in (IS_SPACE, LANG)}
    if isinstance(nlp.tokenizer, Tokenizer):
        rules = nlp.Defaults
        nlp.tokenizer = Tokenizer(
            nlp.vocab,
            rules.tokenizer_exceptions,
            compile_prefix_regex([*(rules.prefixes or []), _ALWAYS_SPLIT]).search,
            compile_suffix_regex([*(rules.suffixes or []), _ALWAYS_SPLIT]).search,
            compile_infix_regex([*(rules.infixes or []), *_SPLIT_INSIDE]).finditer,
            rules.token_match,
            max_cache_size=1_000_000,
        )
    return nlp
