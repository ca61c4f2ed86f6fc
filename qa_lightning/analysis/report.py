"""The HTML report: one file that holds its styles, script and data, and so opens offline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qa_lightning import storage
from qa_lightning.analysis.comparison import aligned, compare, same_questions
from qa_lightning.analysis.curves import training_charts
from qa_lightning.analysis.errors import ERROR_CLASSES
from qa_lightning.analysis.evaluation import METRICS, Evaluation, Result
from qa_lightning.analysis.questions import question_type
from qa_lightning.analysis.spans import Span, gold_spans, predicted_span
from qa_lightning.analysis.views import VIEWS
from qa_lightning.records import UserError


@dataclass(frozen=True)
class System:
    """A run or a predictions file. `spans` holds the predicted offsets by question id, where known."""

    name: str
    evaluation: Evaluation
    spans: Mapping[str, Span] | None = None
    metrics_csv: Path | None = None


def write_report(path: Path, systems: Sequence[System], *, dataset: str = "") -> None:
    """Write a report on one system, or on several, each of which is then compared with the first."""
    import jinja2  # Here, to keep it out of `qa score`.

    baseline, *challengers = systems
    for challenger in challengers:
        if not same_questions(baseline.evaluation, challenger.evaluation):
            raise UserError(
                f"{baseline.name} and {challenger.name} were tested on different questions. "
                "Test both on one file with `qa test --data.dev FILE`."
            )
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("qa_lightning.analysis"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(VIEWS=VIEWS, METRICS=METRICS, ERROR_CLASSES=ERROR_CLASSES)
    page = environment.get_template("report.html").render(
        dataset=dataset,
        names=[system.name for system in systems],
        summaries=[system.evaluation.summary() for system in systems],
        comparisons=[compare(baseline.evaluation, challenger.evaluation) for challenger in challengers],
        charts=training_charts([system.metrics_csv for system in systems]),
        data=_browser_data(systems),
    )
    storage.write_text(path, page)


def _browser_data(systems: Sequence[System]) -> dict[str, Any]:
    """What the question browser shows. Each passage is stored once, and questions give its number."""
    order = systems[0].evaluation
    passages: dict[tuple[str, str], int] = {}
    questions = []
    for results in zip(*(aligned(system.evaluation, order) for system in systems), strict=True):
        example = results[0].example
        questions.append(
            {
                "id": example.id,
                "text": example.question,
                "type": question_type(example.question),
                "passage": passages.setdefault((example.title, example.context), len(passages)),
                "golds": list(dict.fromkeys(gold.text for gold in example.answers or ())),
                "spans": gold_spans(example),
                "answers": list(map(_answer, systems, results, strict=True)),
            }
        )
    return {
        "systems": [system.name for system in systems],
        "classes": ERROR_CLASSES,
        "passages": [{"title": title, "text": text} for title, text in passages],
        "questions": questions,
    }


def _answer(system: System, result: Result) -> list[object]:
    """A list, as keys repeated for every question and system would add megabytes."""
    known = (system.spans or {}).get(result.example.id)
    span = predicted_span(result.example, result.prediction, known)
    return [result.prediction, result.error_class, round(result.f1), span]
