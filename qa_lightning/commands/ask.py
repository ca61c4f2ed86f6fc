"""`qa ask`: answer one question from a text or from files."""

import argparse
import json
import re
from pathlib import Path

from rich.console import Console
from rich.text import Text

from qa_lightning.analysis.text import answer_sentence_range
from qa_lightning.commands.options import add_answer_options, predictor_from
from qa_lightning.records import Answer, UserError

_AROUND = 200  # The most characters shown on each side of an answer.


def main(args: list[str]) -> None:
    parser = argparse.ArgumentParser("qa ask", description="Answer a question from a text or from files.")
    parser.add_argument("question")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--context", metavar="TEXT", help="the text to read")
    source.add_argument(
        "--file", type=Path, nargs="+", action="extend", metavar="F", help="UTF-8 text files to read"
    )
    parser.add_argument("--top_k", type=int, default=1, metavar="K", help="how many answers to give")
    parser.add_argument("--json", action="store_true", help="print a list of answer, score, start and end")
    add_answer_options(parser)
    options = parser.parse_args(args)

    contexts = [_read(file) for file in options.file] if options.file else [options.context]
    answers = predictor_from(options).search(options.question, contexts, options.top_k)
    named = [
        {"file": str(options.file[index])} if len(contexts) > 1 and answer.text else {}
        for index, answer in answers
    ]
    if options.json:
        print(json.dumps([answer.as_dict() | name for (_, answer), name in zip(answers, named, strict=True)]))
        return
    for (index, answer), name in zip(answers, named, strict=True):
        Console().print(_shown(answer, contexts[index], *name.values()), soft_wrap=True)


def _read(file: Path) -> str:
    if file.is_dir():
        raise UserError(f"{file} is a folder. Name the files in it, such as {file / '*.txt'}")
    try:
        return file.read_bytes().decode("utf-8-sig")  # As bytes, so that offsets count CRLF as two.
    except UnicodeDecodeError:
        raise UserError(f"{file} is not UTF-8 text.") from None


def _shown(answer: Answer, context: str, *source: str) -> Text:
    """The answer and its score, then its sentence with the answer marked."""
    if not answer.text:
        return Text("No answer.")
    first, stop = answer_sentence_range(context, answer.start, answer.end)
    before = context[max(first, answer.start - _AROUND) : answer.start]
    after = context[answer.end : min(stop, answer.end + _AROUND)]
    # Control characters in a document must not steer the terminal.
    before, text, after, facts = (
        re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", part)
        for part in (before, answer.text, after, ", ".join([f"{answer.score:.2f}", *source]))
    )
    return Text.assemble(
        (text, "bold"), (f" ({facts})\n  ", "dim"), before, (text, "reverse"), after.rstrip()
    )
