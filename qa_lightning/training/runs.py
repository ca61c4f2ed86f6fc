"""Run folders: making one that no other run has, and finding one again."""

import itertools
import json
import os
import secrets
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from qa_lightning.features.cache import cache_dir, make_key
from qa_lightning.inference.model import FORMAT, check_format
from qa_lightning.records import UserError
from qa_lightning.storage import write_text

RUNS = Path("runs")


@dataclass(frozen=True)
class Run:
    """The paths in a run folder. It is a run once it has `run.json`, and finished once it has `model/`."""

    folder: Path

    @property
    def config(self) -> Path:
        return self.folder / "config.yaml"

    @property
    def metrics(self) -> Path:
        return self.folder / "metrics.csv"

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoints" / "last.ckpt"

    @property
    def held_out(self) -> Path:
        return self.folder / "held-out.json"

    @property
    def model(self) -> Path:
        return self.folder / "model"

    @property
    def _lock(self) -> Path:
        return self.folder / ".lock"

    def exists(self) -> bool:
        return (self.folder / "run.json").is_file()

    def facts(self) -> dict[str, Any]:
        try:
            facts = json.loads((self.folder / "run.json").read_bytes())
        except (OSError, ValueError):
            raise UserError(f"{self.folder} is not a run of `qa fit`: it has no readable run.json.") from None
        check_format(facts, self.folder)
        return facts

    def begin(self, configs: Sequence[str], config_text: str) -> None:
        write_text(self.config, config_text)
        tracking_id = os.environ.get("WANDB_RUN_ID") or secrets.token_hex(
            6
        )  # A sweep's agent sets the first.
        facts = {"format": FORMAT, "configs": configs, "started": time.time(), "id": tracking_id}
        write_text(self.folder / "run.json", json.dumps(facts, indent=2))
        if self.folder.resolve().parent != RUNS.resolve():
            _elsewhere().parent.mkdir(parents=True, exist_ok=True)
            with _elsewhere().open("a", encoding="utf-8") as file:
                print(self.folder.resolve(), file=file)

    def discard(self) -> None:
        """Undo `begin`, for a run that was refused before its first step."""
        shutil.rmtree(self.folder / "wandb", ignore_errors=True)
        for path in (self.folder / "run.json", self.config, self._lock):
            path.unlink(missing_ok=True)
        if self.folder.parent == RUNS and not any(self.folder.iterdir()):
            self.folder.rmdir()

    def require_empty(self) -> None:
        # A kill inside `begin` leaves at most the config beside the lock file, and that is no run yet.
        leftovers = (
            ".lock",
            ".config.yaml.",
            ".run.json.",
            *(["config.yaml"] if self._lock.exists() else []),
        )
        if any(not path.name.startswith(leftovers) for path in self.folder.glob("*")):
            way_out = f"go on with `qa fit --resume {self.folder}`, or " if self.exists() else ""
            raise UserError(f"{self.folder} is not empty: {way_out}choose another --run_dir.")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out. The lock dies with its process, so a killed run can be resumed."""
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self._lock).acquire(timeout=0)
        except Timeout:
            raise UserError(f"Another process is training in {self.folder}.") from None
        with lock:
            for abandoned in [*self.folder.glob(".model.*"), *self.checkpoint.parent.glob(".last.ckpt.*")]:
                shutil.rmtree(abandoned)
            yield


def new_folder(name: str) -> Path:
    """`runs/<name>-<time>`, with a number added if that is taken."""
    stem = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
    RUNS.mkdir(exist_ok=True)
    for attempt in itertools.count(1):
        folder = RUNS / (stem if attempt == 1 else f"{stem}-{attempt}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        break
    return folder


def newest_run(configs: Sequence[str] = ()) -> Run:
    """The run last started from this working directory, among those that used all of these configs."""
    others = _elsewhere().read_text(encoding="utf-8").splitlines() if _elsewhere().exists() else []
    runs = [run for run in map(Run, [*RUNS.glob("*"), *map(Path, others)]) if run.exists()]
    runs = [run for run in runs if set(configs) <= set(run.facts()["configs"])]
    if not runs:
        which = f" of {' and '.join(configs)}" if configs else ""
        raise UserError(f"No run{which} was found in {RUNS}/. Start one with `qa fit`, or name its folder.")
    return max(runs, key=lambda run: run.facts()["started"])


def _elsewhere() -> Path:
    """A list of the runs that were started here with a --run_dir outside `runs/`."""
    return cache_dir() / f"{make_key('runs', str(Path.cwd()))}.txt"
