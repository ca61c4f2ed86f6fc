import pytest

from qa_lightning.analysis import VIEWS, question_type
from qa_lightning.analysis.errors import error_class
from qa_lightning.analysis.spans import predicted_span
from qa_lightning.analysis.text import answer_sentence, first_word, words
from qa_lightning.records import Example, Gold

PASSAGE = "Dr. Mira J. Berg keeps brown bees in Oslo. Jon sells Mira's honey in Oslo. 李明住在成都。他养蜂。"


def gold(text):
    return Gold(text, PASSAGE.rindex(text))


def asking_for(*answers):
    return Example("1", "Who keeps the bees today?", PASSAGE, tuple(map(gold, answers)))


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What's in the barn?", "what"),
        ("In what year did the mill close?", "when"),
        ("The mill closed in which century?", "when"),
        ("What time zone is Oslo in?", "what"),
        ("About HOW  MANY bees are there?", "how_many"),
        ("What percentage of bees sting?", "how_many"),
        ("How old was Mira when she moved?", "how"),
        ("For what reason did Jon leave?", "why"),
        ("To whom was the mill which burned sold?", "who"),
        ("Which farmer, who lives where bees fly, sells honey?", "which"),
        ("When the mill closed, who bought it?", "who"),
        ("When did Jon learn what bees eat?", "when"),
        ("The man who sells honey lives where?", "where"),
        ("The town where Jon lives is called what?", "what"),
        ("Name the whole show somewhere.", "other"),
        ("", "other"),
    ],
)
def test_question_type(question, expected):
    assert question_type(question) == expected


def test_first_word_never_takes_a_whole_unspaced_question():
    questions = ['"What\'s this?"', "1902: Über wen?", "李明住在哪里", "12?"]
    assert list(map(first_word, questions)) == ["what", "über", "李", "none"]


def test_words_keep_accents_and_numbers_whole():
    assert words("Cafe\u0301, 1,200.5 in 1871–1902 🙂 X成都") == (
        *("cafe\u0301", "1,200.5", "in", "1871", "1902", "x", "成", "都"),
    )


@pytest.mark.parametrize(
    ("answer", "sentence"),
    [
        ("Berg", "Dr. Mira J. Berg keeps brown bees in Oslo. "),
        ("Jon", "Jon sells Mira's honey in Oslo. "),
        ("Oslo. 李明", "Jon sells Mira's honey in Oslo. 李明住在成都。"),
        ("蜂。", "他养蜂。"),
    ],
)
def test_answer_sentence(answer, sentence):
    assert answer_sentence(PASSAGE, gold(answer)) == sentence


def test_groups_of_one_question():
    assert {name: view.group_of(asking_for("Dr. Mira J. Berg")) for name, view in VIEWS.items()} == {
        "question_type": "who",
        "first_word": "who",
        "passage_length": "0-49",
        "question_length": "0-5",
        "answer_length": "4-5",
        "sentence_overlap": "40-59",  # "keeps" and "bees", of four words
    }


@pytest.mark.parametrize(
    ("prediction", "answers", "expected"),
    [
        ("keeps brown bees", ["brown bees"], "extra_words"),
        ("the bees", ["brown bees"], "missing_words"),
        ("bees in Oslo", ["brown bees"], "partial_overlap"),
        ("bees in Oslo", ["brown bees", "keeps brown bees in Oslo"], "missing_words"),
        ("Berg", ["brown bees"], "right_sentence"),
        ("mira 's honey", ["Jon"], "right_sentence"),
        ("Jon", ["brown bees"], "wrong_sentence"),
        ("Be", ["brown bees"], "wrong_sentence"),
        ("在成都", ["成都"], "extra_words"),
        ("李明", ["成都"], "right_sentence"),
        (" ", ["Jon"], "no_answer"),
        (None, ["Jon"], "no_answer"),
        ("Jon", [], "unanswerable"),
    ],
)
def test_error_class(prediction, answers, expected):
    assert error_class(asking_for(*answers), prediction, exact=False) == expected


@pytest.mark.parametrize(
    ("prediction", "known", "expected"),
    [
        ("Oslo", None, (69, 73)),
        ("Oslo", (37, 41), (37, 41)),
        ("Oslo", (0, 4), (69, 73)),
        ("mira 's", None, (53, 59)),
        ("Paris", None, None),
        ("", (0, 0), None),
    ],
)
def test_predicted_span(prediction, known, expected):
    assert predicted_span(asking_for("honey"), prediction, known) == expected
