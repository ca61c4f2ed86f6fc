"""Training on a CPU with several processes, which keep its cores busier than threads do."""

import ctypes
import os
import signal
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
from lightning.fabric.plugins.environments.lightning import LightningEnvironment
from lightning.pytorch.strategies import DDPStrategy

from qa_lightning.training.data import QADataModule
from qa_lightning.training.trainer import device_type

# Each process takes a share of the batch, and small shares run slowly. Further cores become threads.
_LEAST_SHARE = 8
_MOST_PROCESSES = 8
# A shorter run would not win back the time that the processes take to start.
_LEAST_STEPS = 200
_PR_SET_PDEATHSIG = 1
_MEETING_FILE = "QA_LIGHTNING_MEETING_FILE"


class LocalProcesses(DDPStrategy):
    """DDP whose processes meet through a private file and talk over loopback, out of the network's reach."""

    def __init__(self) -> None:
        super().__init__(cluster_environment=LightningEnvironment())
        os.environ["GLOO_SOCKET_IFNAME"] = "lo"
        if _MEETING_FILE not in os.environ:
            self._folder = tempfile.TemporaryDirectory()
            os.environ[_MEETING_FILE] = str(Path(self._folder.name, str(os.getpid())))
        else:  # A helper ends with the main process, even if that is killed.
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            if Path(os.environ[_MEETING_FILE]).name != str(os.getppid()):
                raise SystemExit(1)

    def setup_distributed(self) -> None:
        self.set_world_ranks()
        if not torch.distributed.is_initialized():
            meeting = Path(os.environ[_MEETING_FILE]).as_uri()
            torch.distributed.init_process_group(
                "gloo", meeting, world_size=self.world_size, rank=self.global_rank
            )
        super().setup_distributed()


def process_count(cores: int, batch_size: int, steps: float) -> int:
    """The most processes that share the cores evenly."""
    most = min(_MOST_PROCESSES, batch_size // _LEAST_SHARE) if steps >= _LEAST_STEPS else 1
    return max(count for count in range(1, max(most, 1) + 1) if cores % count == 0)


def with_cpu_processes(settings: dict[str, Any], data: QADataModule) -> dict[str, Any]:
    """Trainer arguments with several processes, where that is safe and faster."""
    if not _may_choose(settings):
        return settings
    count = process_count(torch.get_num_threads(), data.settings.batch_size, _planned_steps(settings, data))
    return settings | {"strategy": LocalProcesses(), "devices": count} if count > 1 else settings


def _planned_steps(settings: dict[str, Any], data: QADataModule) -> float:
    """An estimate, since the trainer that could say exactly is yet to be built."""
    batches = len(data.preparation.tokens("train")["answer"]) / data.settings.batch_size
    limit = settings["limit_train_batches"] or 1.0  # Lightning reads a count or a share here.
    epoch = min(batches, limit) if isinstance(limit, int) else batches * limit
    ends = [epoch * (settings["max_epochs"] or 1), settings["max_steps"]]
    return min((end for end in ends if end > 0), default=0)  # -1 means no end.


def _may_choose(settings: dict[str, Any]) -> bool:
    """Only for the `qa` command on a Linux CPU, where neither the user nor a launcher has chosen."""
    # Lightning starts the others by repeating this process's command line.
    is_command = Path(sys.argv[0]).name == "qa" or Path(sys.argv[0]).match("qa_lightning/__main__.py")
    chosen = (settings["strategy"], settings["devices"], settings["num_nodes"]) != ("auto", "auto", 1)
    launched = "OMP_NUM_THREADS" in os.environ or "WORLD_SIZE" in os.environ
    on_cpu = sys.platform == "linux" and device_type(settings) == "cpu"
    return on_cpu and is_command and not chosen and (_MEETING_FILE in os.environ or not launched)
