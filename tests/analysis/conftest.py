import pytest

from qa_lightning.analysis import save_test
from qa_lightning.cli import main
from qa_lightning.records import Answer, Example, Gold

BEES = "Mira keeps brown bees in Oslo. Jon sells honey in Bergen."
MILL = "The mill ran 1871–1902 only. 李明住在成都。"


@pytest.fixture
def examples():
    """Every state of label: placed, absent from the passage, unanswerable and unlabelled."""
    return [
        Example("who", "Who keeps bees?", BEES, (Gold("Mira", 0),), "Bees"),
        Example("where", "Where is honey sold?", BEES, (Gold("Bergen", 50), Gold("in Bergen", 47)), "Bees"),
        Example("when", "In what year did the mill close?", MILL, (Gold("1902", 18),), "Mill"),
        Example("absent", "Which city is the capital?", MILL, (Gold("Paris", None),), "Mill"),
        Example("none", "Why do bees dance?", BEES, (), "Bees"),
        Example("blank", "How is honey made?", BEES, None, "Bees"),
    ]


@pytest.fixture
def tested_run(tmp_path, examples):
    """Make a run folder as `qa test` leaves it, from the answers' offsets."""

    def make(name, spans, dataset="dev", examples=examples):
        contexts = {example.id: example.context for example in examples}
        answers = {id: Answer(contexts[id][start:end], 1.0, start, end) for id, (start, end) in spans.items()}
        run = tmp_path / name
        save_test(run / "test" / dataset, examples, answers, name=run.name, metrics_csv=run / "metrics.csv")
        return run

    return make


@pytest.fixture
def qa(capsys):
    def run(*args):
        capsys.readouterr()
        main([str(arg) for arg in args])
        return capsys.readouterr()

    return run
