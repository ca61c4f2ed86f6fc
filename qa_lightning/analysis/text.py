"""Words and sentences by regular expression: rougher than a reader's tokenizer, and far quicker to load."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import islice

from qa_lightning.records import Gold

_CJK = r"\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_PUNCTUATION = r"!-/:-@\[-`{-~\u00a1-\u00bf\u2000-\u206f\u3000-\u303f\uff00-\uff0f\uff1a-\uff20"
# A word goes on until something ends it, because \w alone would stop at combining accents.
_INSIDE = rf"[^\s{_CJK}{_PUNCTUATION}]"
_WORD = re.compile(rf"[{_CJK}]|[^\W_]{_INSIDE}*(?:[.,](?<=\d.)\d+)*")
_LETTERS = re.compile(rf"[{_CJK}]|[^\W\d_{_CJK}]+")
_SENTENCE_END = re.compile(
    r"""[.!?](?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|Mt|No|vs)\.)(?<!\bMrs\.)["'”’)\]]*\s+(?![\sa-z])"""
    r"|[。！？]|\n\s*\n"
)
_FILLER = {"a", "an", "the", "s"}


@lru_cache(maxsize=256)  # Questions on one passage tend to follow each other.
def words(text: str) -> tuple[str, ...]:
    """Lower-cased words and numbers. Each Chinese or Japanese character counts as one."""
    return tuple(_WORD.findall(text.lower()))


def window_end(text: str, window: int) -> int | None:
    """The offset of the first word after `window` words, or None if the text has no more."""
    return next((word.start() for word in islice(_WORD.finditer(text), window, None)), None)


def content_words(text: str) -> set[str]:
    """The distinct words, without English articles and the possessive ending."""
    return set(words(text)) - _FILLER


def first_word(text: str) -> str:
    letters = _LETTERS.search(text)
    return letters[0].lower() if letters else "none"


def overlap(question: str, text: str) -> float:
    """The percentage of the question's distinct words that `text` has too."""
    asked = content_words(question)
    return 100 * len(asked.intersection(words(text))) / max(len(asked), 1)


def answer_sentence(context: str, gold: Gold) -> str:
    """The sentences that the answer touches, or "" if it is not in the passage."""
    if gold.start is None:
        return ""
    return context[slice(*answer_sentence_range(context, gold.start, gold.start + len(gold.text)))]


def answer_sentence_range(context: str, start: int, end: int) -> tuple[int, int]:
    bounds = _sentence_bounds(context)
    first = bisect_right(bounds, start)
    return bounds[first - 1], bounds[bisect_right(bounds, end - 1, lo=first, hi=len(bounds) - 1)]


@lru_cache(maxsize=4096)
def _sentence_bounds(context: str) -> list[int]:
    return [0, *(end.end() for end in _SENTENCE_END.finditer(context)), len(context) + 1]
