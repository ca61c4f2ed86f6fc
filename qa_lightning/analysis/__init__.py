"""Where a reader fails: breakdowns, error classes and the HTML report, from predictions alone."""

from qa_lightning.analysis.errors import ERROR_CLASSES
from qa_lightning.analysis.evaluation import Evaluation, Result, evaluate, human_agreement
from qa_lightning.analysis.questions import QUESTION_TYPES, question_type
from qa_lightning.analysis.report import System, write_report
from qa_lightning.analysis.runs import save_test
from qa_lightning.analysis.terminal import print_scores
from qa_lightning.analysis.views import VIEWS

__all__ = [
    "ERROR_CLASSES",
    "QUESTION_TYPES",
    "VIEWS",
    "Evaluation",
    "Result",
    "System",
    "evaluate",
    "human_agreement",
    "print_scores",
    "question_type",
    "save_test",
    "write_report",
]
