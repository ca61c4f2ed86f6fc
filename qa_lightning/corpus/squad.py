"""The nested JSON of SQuAD 1.1 and 2.0. The structs are its schema: msgspec names any departure."""

from collections.abc import Iterator

import msgspec

from qa_lightning.records import Example, Gold, UserError


class _Answer(msgspec.Struct):
    text: str | int
    answer_start: int | None = None


class _Question(msgspec.Struct):
    question: str
    id: str | int | None = None
    answers: list[_Answer] | None = None
    is_impossible: bool | None = None


class _Paragraph(msgspec.Struct):
    context: str
    qas: list[_Question]


class _Article(msgspec.Struct):
    paragraphs: list[_Paragraph]
    title: str | int | None = None


class _Squad(msgspec.Struct):
    data: list[_Article]


def squad_examples(document: object) -> Iterator[Example]:
    for article in msgspec.convert(document, _Squad, strict=False).data:
        title = str(article.title or "")
        for paragraph in article.paragraphs:
            for entry in paragraph.qas:
                id = "" if entry.id is None else str(entry.id).strip()
                yield Example(id, entry.question.strip(), paragraph.context, _stated_answers(entry), title)


def _stated_answers(entry: _Question) -> tuple[Gold, ...] | None:
    if entry.is_impossible:
        if any(str(answer.text).strip() for answer in entry.answers or ()):
            raise UserError(
                f"question {entry.id or entry.question!r} has an answer, yet is_impossible is true"
            )
        return ()
    if entry.answers is None or (not entry.answers and entry.is_impossible is False):
        return None
    return tuple([Gold(str(answer.text), answer.answer_start) for answer in entry.answers])
