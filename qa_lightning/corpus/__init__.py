"""Files to examples: formats, label checks, the held-out split and downloads."""

from qa_lightning.corpus.columns import Columns
from qa_lightning.corpus.downloads import OFFICIAL_FILES, fetch, locate
from qa_lightning.corpus.labels import LabelProblem, describe_problems
from qa_lightning.corpus.reading import Dataset, read_dataset, read_predictions, read_rows
from qa_lightning.corpus.splitting import hold_out
from qa_lightning.corpus.writing import dump_csv, dump_squad

__all__ = [
    "OFFICIAL_FILES",
    "Columns",
    "Dataset",
    "LabelProblem",
    "describe_problems",
    "dump_csv",
    "dump_squad",
    "fetch",
    "hold_out",
    "locate",
    "read_dataset",
    "read_predictions",
    "read_rows",
]
