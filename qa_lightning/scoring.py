"""The official SQuAD exact match and F1, on strings. Scores run from 0 to 100."""

import re
import string
from collections import Counter
from collections.abc import Iterable, Sequence

from qa_lightning.records import Example

_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(a|an|the)\b")


def normalize(text: str) -> list[str]:
    """The words that count: lower case, without ASCII punctuation and English articles."""
    return _ARTICLES.sub(" ", text.lower().translate(_PUNCTUATION)).split()


def needs_v2_rules(examples: Iterable[Example]) -> bool:
    """A set with any unanswerable question is scored by the rules of SQuAD 2.0."""
    return any(example.answers == () for example in examples)


def score_answer(prediction: str, golds: Sequence[str], *, v2_rules: bool = False) -> tuple[float, float]:
    """Exact match and F1, each against the gold answer that suits it best."""
    predicted = normalize(prediction)
    accepted = [normalize(gold) for gold in set(golds)]
    if v2_rules:
        accepted = [words for words in accepted if words] or [[]]
    if predicted in accepted:
        # Under the 1.1 rules, two empty answers match exactly and yet share no word.
        return 100.0, 100.0 if predicted or v2_rules else 0.0
    return 0.0, max(_f1(predicted, words) for words in accepted)


def _f1(predicted: list[str], gold: list[str]) -> float:
    shared = (Counter(predicted) & Counter(gold)).total()
    return 200 * shared / (len(predicted) + len(gold)) if shared else 0.0
