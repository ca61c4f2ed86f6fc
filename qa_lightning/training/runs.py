"""Run folders: making one that no other run has, and finding one again."""

import itertools
import json
import os
import secrets
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from qa_lightning.inference.model import FORMAT, check_format
from qa_lightning.records import UserError
from qa_lightning.storage import write_text

RUNS = Path("runs")
_ELSEWHERE = RUNS / ".elsewhere"  # Lists the runs that were given a --run_dir outside `runs/`.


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
        except OSError, ValueError:
            raise UserError(f"{self.folder} is not a run of `qa fit`: it has no readable run.json.") from None
        check_format(facts, self.folder)
        return facts

    def require_run(self) -> None:
        """Refuse a folder that is no run, or a run of a newer format."""
        self.facts()

    def begin(self, configs: Sequence[str], config_text: str) -> None:
        write_text(self.config, config_text)
        # A sweep's agent chooses the W&B id.
        tracking_id = os.environ.get("WANDB_RUN_ID") or secrets.token_hex(6)
        facts = {
            "format": FORMAT,
            "configs": config_names(configs),
            "started": time.time(),
            "id": tracking_id,
        }
        write_text(self.folder / "run.json", json.dumps(facts, indent=2))
        if self.folder.resolve().parent != RUNS.resolve():
            with suppress(OSError):  # The working directory may be read-only.
                RUNS.mkdir(exist_ok=True)
                with _ELSEWHERE.open("a", encoding="utf-8") as file:
                    print(self.folder.resolve(), file=file)

    def discard(self) -> None:
        """Undo `begin`, for a run that was refused before its first step."""
        shutil.rmtree(self.folder / "wandb", ignore_errors=True)
        for path in (self.folder / "run.json", self.config, self.metrics, self._lock):
            path.unlink(missing_ok=True)
        if self.folder.parent == RUNS and not any(self.folder.iterdir()):
            self.folder.rmdir()

    def require_empty(self) -> None:
        # A kill inside `begin` leaves at most the config beside the lock file, and that is no run yet.
        leftovers = (".lock", ".config.yaml.", ".run.json.") + ("config.yaml",) * self._lock.exists()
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


def config_names(files: Sequence[str]) -> list[str]:
    return [Path(file).stem for file in files]


def newest_run(configs: Sequence[str] = (), *, prefer_unfinished: bool = False) -> Run:
    """The run last started from this working directory with these configs, if possible with no others."""
    if configs and (own := Run(Path(configs[0]).parent)).exists():
        return own
    names = set(config_names(configs))
    others = _ELSEWHERE.read_text(encoding="utf-8").splitlines() if _ELSEWHERE.exists() else []
    facts = {run: run.facts() for run in map(Run, [*RUNS.glob("*"), *map(Path, others)]) if run.exists()}
    runs = [run for run in facts if names <= set(facts[run]["configs"])]
    if not runs:
        which = f" of {' and '.join(sorted(names))}" if names else ""
        raise UserError(f"No run{which} was found in {RUNS}/. Start one with `qa fit`, or name its folder.")

    def fitness(run: Run) -> tuple[bool, bool, float]:
        exact = bool(names) and names == set(facts[run]["configs"])
        return exact, prefer_unfinished and not run.model.exists(), facts[run]["started"]

    return max(runs, key=fitness)
