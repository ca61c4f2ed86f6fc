"""Opens a data set or a predictions file, and blames any fault on the file by name."""

import gc
import gzip
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from qa_lightning.corpus.columns import Columns
from qa_lightning.corpus.labels import LabelProblem, check_labels
from qa_lightning.corpus.rows import Table, question_rows, table_examples, table_of_records
from qa_lightning.corpus.sheets import csv_table, xlsx_table
from qa_lightning.corpus.splitting import fingerprint
from qa_lightning.corpus.squad import squad_examples
from qa_lightning.records import Example, UserError


@dataclass(frozen=True)
class Dataset:
    """Every question of a file, in its order, and what is amiss with them."""

    examples: list[Example]
    problems: list[LabelProblem]


def read_dataset(path: Path, columns: Columns = Columns()) -> Dataset:  # noqa: B008
    """Read any supported format, chosen by the file's suffix, and check its labels."""
    examples, problems = [], []
    with _blaming(path), _collector_paused():
        parsed = _parse(path, columns)
        for stated in _identified(table_examples(parsed, columns) if isinstance(parsed, Table) else parsed):
            example, found = check_labels(stated, columns.blank_is_no_answer)
            examples.append(example)
            problems += found
        if not examples:
            raise UserError("it holds no questions")
        counts = Counter(example.id for example in examples)
        if repeated := [id for id, count in counts.items() if count > 1]:
            raise UserError(
                f"ids must differ, but {len(repeated)} repeat: {', '.join(map(repr, repeated[:3]))}"
            )
    return Dataset(examples, problems)


def read_rows(path: Path, columns: Columns) -> tuple[list[str], list[list[object]]]:
    """The headers, and the whole row of each example that `read_dataset` gives."""
    with _blaming(path):
        parsed = _parse(path, columns)
        if not isinstance(parsed, Table):
            headers = ["id", "title", "context", "question"]
            return headers, [[getattr(example, name) for name in headers] for example in _identified(parsed)]
        width = len(parsed.headers)
        return parsed.headers, [[*row, *[None] * width][:width] for _, row in question_rows(parsed, columns)]


def read_predictions(path: Path) -> dict[str, str]:
    """Read the official format: one JSON object from question id to answer text."""
    with _blaming(path):
        predictions = msgspec.json.decode(_content(path).decode("utf-8-sig"))
        expected = 'predictions must be one JSON object, {"question id": "answer text"}'
        if not isinstance(predictions, dict):
            raise UserError(expected)
        for id, answer in predictions.items():
            if not isinstance(answer, str):
                raise UserError(f"{expected}, but the value of {id!r} is not text")
    return predictions


def _parse(path: Path, columns: Columns) -> Table | Iterable[Example]:
    content = _content(path)
    match Path(path.name.lower().removesuffix(".gz")).suffix:
        case ".json" | ".jsonl" | ".ndjson":
            # Either suffix is used for either layout: Hugging Face writes JSON Lines to .json files.
            match msgspec.json.Decoder().decode_lines(content.decode("utf-8-sig")):
                case [{"data": [{"question": _}, *_] as records}] | [list(records)]:
                    table = table_of_records(records)
                case [{"data": _} as document]:
                    return squad_examples(document)
                case records:
                    table = table_of_records(records)
        case ".csv" | ".tsv" | ".txt":
            table = csv_table(content.decode("utf-8-sig"), columns)
        case ".xlsx":
            table = xlsx_table(content, columns)
        case ".parquet":
            table = _parquet_table(content)
        case _:
            raise UserError(
                "its name must end in .json, .jsonl, .parquet, .csv, .tsv or .xlsx, then .gz if gzipped"
            )
    return table


def _parquet_table(content: bytes) -> Table:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        return table_of_records(ParquetFile(pyarrow.BufferReader(content)).read().to_pylist())
    except pyarrow.ArrowException, OSError:
        raise UserError("it is cut off or not a Parquet file") from None


def _content(path: Path) -> bytes:
    content = path.read_bytes()
    if path.suffix.lower() == ".gz":
        content = gzip.decompress(content)
    if not content or content.isspace():
        raise UserError("it is empty")
    return content


def _identified(examples: Iterable[Example]) -> Iterator[Example]:
    """Give each question an id, and let equal passages share one string."""
    contexts: dict[str, str] = {}
    made_up: Counter[str] = Counter()
    for example in examples:
        context = contexts.setdefault(example.context, example.context)
        if not (id := example.id):
            # Made of content, not the row number, so that predictions still fit after the sheet is sorted.
            words = "-".join(re.findall(r"\w+", example.question.lower())[:5])[:40]
            id = f"{words}-{fingerprint(example.question + fingerprint(context))[:8]}".lstrip("-")
            made_up[id] += 1
            id += f"-{made_up[id]}" if made_up[id] > 1 else ""
        unchanged = id == example.id and context is example.context
        yield example if unchanged else replace(example, id=id, context=context)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Searching a million new objects for cycles, of which there are none, would take most of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        cause = str(error)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        cause = f"line {line} is not UTF-8: save the file as UTF-8"
    except msgspec.ValidationError as error:
        cause = f"it is not laid out as SQuAD or as rows of questions: {error}"
    except msgspec.DecodeError as error:
        cause = f"it is cut off or not valid JSON: {error}"
    except RecursionError:
        cause = "it is nested too deeply"
    except gzip.BadGzipFile, EOFError, zlib.error:
        cause = "it is cut off or not gzipped"
    except OSError as error:
        cause = error.strerror or str(error)
    else:
        return
    raise UserError(f"{path}: {' '.join(cause.split())}")
