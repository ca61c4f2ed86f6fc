"""The run's metrics.csv."""

import csv
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from lightning.pytorch.loggers import Logger
from lightning.pytorch.utilities import rank_zero_only

from qa_lightning.storage import staged


class CSVLog(Logger):
    """Lightning's CSVLogger deletes an existing file. This one goes on after the rows of a resumed run."""

    name = "csv"
    version = None

    def __init__(self, path: Path, *, from_step: int = 0) -> None:
        super().__init__()
        self.path = path
        earlier = csv.DictReader(path.read_text(encoding="utf-8").splitlines() if path.exists() else [])
        self.rows: list[dict[str, Any]] = [row for row in earlier if int(row["step"]) < from_step]

    @property
    def save_dir(self) -> str:
        return str(self.path.parent)

    def log_hyperparams(self, *args: Any, **kwargs: Any) -> None:
        """They are in config.yaml."""

    def log_metrics(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        self.rows.append({"step": step, **metrics})

    @rank_zero_only
    def save(self) -> None:
        if not self.rows:
            return
        # Windows locks a file that is open in a spreadsheet. The next save brings all the rows anyway.
        with (
            suppress(PermissionError),
            staged(self.path) as draft,
            draft.open("w", encoding="utf-8", newline="") as file,
        ):
            writer = csv.DictWriter(file, list({name: None for row in self.rows for name in row}))
            writer.writeheader()
            writer.writerows(self.rows)

    def finalize(self, status: str) -> None:
        self.save()
