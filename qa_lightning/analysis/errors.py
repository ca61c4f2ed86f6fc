"""The kind of mistake that an answer makes, judged on its text alone."""

from qa_lightning.analysis.text import answer_sentence, content_words, words
from qa_lightning.records import Example

ERROR_CLASSES = {
    "exact": "Exact",
    "extra_words": "Extra words",
    "missing_words": "Missing words",
    "partial_overlap": "Partial overlap",
    "right_sentence": "Wrong span, right sentence",
    "wrong_sentence": "Wrong sentence",
    "no_answer": "No answer given",
    "unanswerable": "Answered the unanswerable",
}


def error_class(example: Example, prediction: str | None, *, exact: bool) -> str:
    """One of `ERROR_CLASSES`, against the gold answer that shares most with the prediction."""
    if exact:
        return "exact"
    if not prediction or prediction.isspace():
        return "no_answer"
    if not example.answers:
        return "unanswerable"
    predicted = content_words(prediction)
    gold = max(
        (content_words(answer.text) for answer in example.answers),
        key=lambda gold: len(gold & predicted) / max(len(gold | predicted), 1),
    )
    if gold & predicted:
        return (
            "extra_words" if predicted > gold else "missing_words" if predicted < gold else "partial_overlap"
        )
    sentences = (answer_sentence(example.context, answer) for answer in example.answers)
    if any(_spaced(prediction) in _spaced(sentence) for sentence in sentences if sentence):
        return "right_sentence"
    return "wrong_sentence"


def _spaced(text: str) -> str:
    """Some systems respace the passage, so texts are compared word by word."""
    return f" {' '.join(words(text))} "
