"""The type of an English question, read off its question word."""

import re

QUESTION_TYPES = ("what", "which", "who", "when", "where", "why", "how", "how_many", "other")

_PERIOD = r"(?:year|month|day|date|decade|century|centuries|era|time(?!\ zone))s?"
# Each group is named for its type. Phrases come before the single words that they start with.
_QUESTION_WORD = re.compile(
    rf"""\b(?:
      (?P<how_many>how\ (?:many|much)|what\ (?:percent|percentage|proportion|fraction))
    | (?P<when>when|(?:what|which)\ {_PERIOD})
    | (?P<why>why|how\ come|for\ what\ (?:reason|purpose)s?)
    | (?P<who>(?<!doctor\ )(?<!dr\.\ )who(?:m|se)?)
    | (?P<what>whats?) | (?P<which>which) | (?P<where>where) | (?P<how>how)
    )\b""",
    re.VERBOSE,
)
# "When did", as opposed to "When the war ended, who ruled?"
_AUXILIARY = re.compile(r" (?:is|are|was|were|do|does|did|has|have|had|will|would|can|could|should)\b")
_OPENING = re.compile(r"\W*(?:(?:in|on|at|to|by|of|for|from|with|during|under) )?")


def question_type(question: str) -> str:
    """One of `QUESTION_TYPES`: "In what year...?" is `when`, "The man who won was born where?" is `where`."""
    text = " ".join(question.lower().split())
    found = list(_QUESTION_WORD.finditer(text))
    if not found:
        return "other"
    return str(next(filter(_surely_asks, found), found[-1]).lastgroup)


def _surely_asks(word: re.Match[str]) -> bool:
    """False for a word that may only open a clause, as in "the man who won"."""
    if word[0] in ("when", "where"):
        return bool(_AUXILIARY.match(word.string, word.end()))
    if word[0] in ("who", "whom", "whose", "which"):
        return bool(_OPENING.fullmatch(word.string, 0, word.start()))
    return True
