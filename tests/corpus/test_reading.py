import argparse
import csv
import datetime
import gc
import gzip
import io
import json

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from qa_lightning.commands.options import add_column_options, columns_from
from qa_lightning.corpus import Columns, read_dataset, read_predictions
from qa_lightning.records import Example, Gold, UserError

BEES = 'Mira keeps "wild" bees; in Tromsø, Norway.'
CAFE = "İzmir 🙂  cafe\u0301\r\nopened in\u00a01921."
EXAMPLES = [
    Example("007", "Who keeps bees?", BEES, (Gold("Mira", 0),)),
    Example("2", "Where, exactly?", BEES, (Gold("Tromsø, Norway", 27),)),
    Example("3", "When did it open?", CAFE, (Gold("1921", 26),)),
]
HEADER = ["id", "context", "question", "answer", "answer_start"]
ROWS = [[e.id, e.context, e.question, e.answers[0].text, e.answers[0].start] for e in EXAMPLES]
RECORDS = [
    {"id": id, "context": context, "question": question, "answers": {"text": [text], "answer_start": [start]}}
    for id, context, question, text, start in ROWS
]
PARAGRAPHS = [
    {
        "context": context,
        "qas": [{"id": id, "question": question, "answers": [{"text": text, "answer_start": start}]}],
    }
    for id, context, question, text, start in ROWS
]


def as_csv(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue().encode()


def as_xlsx(*sheets, edit=lambda sheet: None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append([cell.replace("\r", "_x000D_") if isinstance(cell, str) else cell for cell in row])
        edit(sheet)
    book.save(file)
    return file.getvalue()


def as_parquet(records):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), file)
    return file.getvalue()


def as_lines(records):
    return "".join(json.dumps(record) + "\r\n" for record in records).encode()


def as_squad(*qas):
    return as_lines([{"data": [{"title": "Bo", "paragraphs": [{"context": "Bo sails.", "qas": qas}]}]}])


@pytest.fixture
def read(tmp_path):
    def read(name, content, **columns):
        (tmp_path / name).write_bytes(content)
        return read_dataset(tmp_path / name, Columns(**columns))

    return read


BOM = b"\xef\xbb\xbf"
SQUAD = json.dumps({"data": [{"paragraphs": PARAGRAPHS}]}, indent=1).encode()
UNTIDY = [["Questions, 2024"], [], [" ID ", "Context", "QUESTION ", "Answer", "Answer Start"], [], *ROWS]
SAME_CONTENT = {
    "squad.json": SQUAD,
    "bom.json": BOM + SQUAD,
    "SQUAD.JSON.GZ": gzip.compress(SQUAD),
    "rows.jsonl": as_lines(RECORDS) + b"\n\n",
    "lines.json": as_lines(RECORDS),
    "list.json": as_lines([RECORDS]),
    "under-data.json": as_lines([{"data": RECORDS}]),
    "rows.parquet": as_parquet(RECORDS),
    "flat.parquet": as_parquet([dict(zip(HEADER, row, strict=True)) for row in ROWS]),
    "plain.csv": as_csv([HEADER, *ROWS]),
    "plain.tsv.gz": gzip.compress(as_csv([HEADER, *ROWS], delimiter="\t")),
    "untidy.csv": BOM + as_csv([*UNTIDY, [""] * 5, ["Total", "", "", "", ""]], delimiter=";"),
    "joined.csv": as_csv([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "trailing-comma.csv": as_csv([HEADER, *([*row, ""] for row in ROWS)]),
    "spaced.csv": as_csv([HEADER, *ROWS], quoting=csv.QUOTE_ALL).replace(b'","', b'", "'),
    "typed.csv": as_csv([HEADER[:4], *([*row[:3], f" {row[3].upper()} "] for row in ROWS)]),
    "floats.csv": as_csv([HEADER, *ROWS[:2], [*ROWS[2][:3], 1921.0, 26.0]]),
    "numbers.xlsx": as_xlsx([HEADER, *ROWS[:2], [3, *ROWS[2][1:3], 1921.0, 26.0]]),
    "untidy.xlsx": as_xlsx([["Read", "me"]], UNTIDY),
    "merged.xlsx": as_xlsx([HEADER, *ROWS], edit=lambda sheet: sheet.merge_cells("B2:B3")),
    "formatted.xlsx": as_xlsx(UNTIDY, edit=lambda sheet: setattr(sheet["Z1048576"], "number_format", "@")),
}


@pytest.mark.parametrize("name", SAME_CONTENT)
def test_every_way_of_saving_reads_the_same(read, name):
    dataset = read(name, SAME_CONTENT[name])
    assert dataset.examples == EXAMPLES
    assert dataset.problems == []
    assert dataset.examples[0].context is dataset.examples[1].context


BAD_FILES = {
    "empty.json": (b" \n", "it is empty"),
    "blank.csv": (BOM + b"\r\n", "it is empty"),
    "empty.xlsx": (as_xlsx([]), "it is empty"),
    "header.csv": (as_csv([HEADER]), "no questions"),
    "no-data.json": (b'{"data": []}', "no questions"),
    "cut.json": (SQUAD[:-9], "cut off"),
    "cut.jsonl": (as_lines(RECORDS)[:-9], "cut off"),
    "cut.json.gz": (gzip.compress(SQUAD)[:-9], "cut off"),
    "cut.parquet": (as_parquet(RECORDS)[:-9], "cut off"),
    "cut.xlsx": (as_xlsx(UNTIDY)[:-99], "cut off"),
    "cut.csv": (b'context,question\nBo sails.,"Who', "row 2 is cut off"),
    "short.csv": (b"context,question,answer\nBo sails.,Who", "row 2 has 2 cells under 3"),
    "slipped.csv": (b"context,question,answer\nBo sails.,Who?,Bo\nAl, too.,Why?,", "row 3 has 4 cells"),
    "deep.json": (b"[" * 100_000, "nested too deeply"),
    "number.json": (b"7", "Expected `object`, got `int`"),
    "typed.json": (as_squad({"question": ["Who?"]}), "$.data[0].paragraphs[0].qas[0].question"),
    "typed.jsonl": (b'{"context": ["Bo"], "question": "Who?"}', "row 1: expected text, found the list"),
    "surrogate.json": (as_squad({"question": "Who \udc00?"}), "surrogate"),
    "latin.csv": ("context,question\ncafé,Who?".encode("cp1252"), "line 2 is not UTF-8"),
    "wide.tsv": ("context\tquestion".encode("utf-16"), "not UTF-8"),
    "german.csv": (b"Fragen\nText;Frage\nBo segelt.;Wer?", "no column 'context' among 'Text', 'Frage'"),
    "twice.csv": (b"context,question,Question\na,b,c", "several columns are named 'question'"),
    "repeated.csv": (as_csv([HEADER, *ROWS, ROWS[1]]), "1 repeat: '2'"),
    "offset.csv": (as_csv([HEADER, [*ROWS[0][:4], "1.5"]]), "row 2: the offset '1.5'"),
    "printed.csv": (as_csv([HEADER[:4], RECORDS[0].values()]), "printed list"),
    "uneven.jsonl": (
        as_lines([RECORDS[0] | {"answers": {"text": ["a"], "answer_start": [1, 2]}}]),
        "2 offsets",
    ),
    "both.json": (as_squad({"question": "Who?", "answers": [{"text": "Bo"}], "is_impossible": True}), "yet"),
    "date.xlsx": (as_xlsx([HEADER, [*ROWS[2][:3], datetime.date(1921, 5, 3)]]), "store it as text"),
    "two.xlsx": (as_xlsx(UNTIDY, UNTIDY), "several sheets"),
    "old.xls": (b"\xd0\xcf", "must end in"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_gets_one_line_with_its_name_and_the_cause(read, name):
    content, cause = BAD_FILES[name]
    with pytest.raises(UserError) as raised:
        read(name, content)
    (line,) = str(raised.value).splitlines()
    assert cause in line.partition(f"{name}: ")[2]
    assert gc.isenabled()


def test_unanswerable_differs_from_unlabelled(read):
    stated = [{"answers": []}, {"is_impossible": True}, {}, {"answers": [], "is_impossible": False}]
    dataset = read("a.json", as_squad(*({"id": n, "question": "Why?"} | s for n, s in enumerate(stated))))
    assert [example.answers for example in dataset.examples] == [(), (), None, None]
    assert [problem.id for problem in dataset.problems] == ["2", "3"]
    assert dataset.examples[0] == Example("0", "Why?", "Bo sails.", (), "Bo")


def test_rows_hold_any_number_of_answers(read):
    none, two = {"text": [], "answer_start": []}, {"text": ["Mira", "bees"], "answer_start": [0, 18]}
    dataset = read("a.parquet", as_parquet([RECORDS[0] | {"answers": none}, RECORDS[1] | {"answers": two}]))
    assert [example.answers for example in dataset.examples] == [(), (Gold("Mira", 0), Gold("bees", 18))]


def test_named_columns_and_blank_answers(read, capsys):
    sheet, named = b"Text;Frage;Antwort\nBo segelt.;Wo?;", {"context": "text", "question": "Frage"}
    assert read("a.csv", sheet, **named, answer="Antwort").examples[0].answers is None
    assert read("a.csv", sheet, **named, answer="Antwort", blank_is_no_answer=True).examples[0].answers == ()
    assert read("a.csv", sheet, **named, blank_is_no_answer=True).examples[0].answers is None
    assert "no column 'answer' among 'Text', 'Frage', 'Antwort'" in capsys.readouterr().err
    with pytest.raises(UserError, match="no column 'Nr'"):
        read("a.csv", sheet, **named, id="Nr")


def test_column_options():
    parser = argparse.ArgumentParser()
    add_column_options(parser)
    args = parser.parse_args(["--columns.context", "Text", "--columns.blank_is_no_answer"])
    assert columns_from(args) == Columns(context="Text", blank_is_no_answer=True)
    assert columns_from(parser.parse_args(["--columns.blank_is_no_answer", "False"])) == Columns()


def test_made_up_ids_differ_and_survive_sorting(read):
    def ids(rows):
        return [example.id for example in read("a.csv", as_csv(row[1:] for row in [HEADER, *rows])).examples]

    first, second, third, again = ids([*ROWS, ROWS[0]])
    assert (first, again) == ("who-keeps-bees-81fed2ed", "who-keeps-bees-81fed2ed-2")
    assert ids(ROWS[::-1]) == [third, second, first]


def test_a_cell_can_hold_a_whole_paper(read):
    dataset = read("a.csv", as_csv([HEADER[1:4], ["word " * 40_000 + "Bo", "Who?", "bo"]]))
    assert dataset.examples[0].answers == (Gold("Bo", 200_000),)


def test_a_percentage_reads_as_typed(read):
    rows = [HEADER[1:4], ["It rose by 7%.", "By how much?", 0.07]]
    content = as_xlsx(rows, edit=lambda sheet: setattr(sheet["C2"], "number_format", "0%"))
    assert read("a.xlsx", content).examples[0].answers == (Gold("7%", 11),)


def test_predictions(tmp_path):
    path = tmp_path / "predictions.json"
    with pytest.raises(UserError, match=r"predictions\.json: No such file"):
        read_predictions(path)
    path.write_bytes(BOM + '{"1": "Tromsø", "2": ""}'.encode())
    assert read_predictions(path) == {"1": "Tromsø", "2": ""}
    for content in [b"[]", b'{"1": null}', SQUAD]:
        path.write_bytes(content)
        with pytest.raises(UserError, match="one JSON object"):
            read_predictions(path)


@pytest.mark.parametrize(
    ("name", "questions", "unanswerable", "moved"),
    [
        ("squad/dev-v1.1.json", 10_570, 0, 0),
        ("other-sets/squad-dev-v2.0.json", 11_873, 5_945, 0),
        ("other-sets/squadshifts-amazon.json", 9_885, 0, 0),
        ("other-sets/xquad.zh.json", 1_190, 0, 0),
        ("other-sets/covid-qa-200423.json", 1_380, 0, 234),
    ],
)
def test_real_files(shared, name, questions, unanswerable, moved):
    dataset = read_dataset(shared / name)
    assert len(dataset.examples) == questions
    assert sum(example.answers == () for example in dataset.examples) == unanswerable
    assert [problem.kind for problem in dataset.problems] == ["moved"] * moved
    assert all(e.context.startswith(gold.text, gold.start) for e in dataset.examples for gold in e.answers)
