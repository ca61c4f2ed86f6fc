"""Named arrays on disk, built once and then memory-mapped."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from platformdirs import user_cache_path

from qa_lightning.storage import staged

type Array = NDArray[Any]
type Arrays = dict[str, Array]

# Part of every key. Raise it whenever the same files and settings would give other arrays.
_VERSION = 1


def cache_dir() -> Path:
    return Path(os.environ.get("QA_CACHE_DIR") or user_cache_path("qa_lightning") / "features").expanduser()


def make_key(kind: str, *ingredients: object) -> str:
    return f"{kind}-{hashlib.sha256(json.dumps([_VERSION, ingredients]).encode()).hexdigest()[:24]}"


def cached(key: str, build: Callable[[], Arrays]) -> Arrays:
    """The arrays under this key. If they are absent, one process builds them while the others wait."""
    folder = cache_dir() / key
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                for abandoned in folder.parent.glob(f".{key}.*"):
                    shutil.rmtree(abandoned)
                arrays = build()
                with staged(folder) as draft:
                    draft.mkdir()
                    for name, array in arrays.items():
                        np.save(draft / name, array)
    return {path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in folder.glob("*.npy")}


def pack(value: object) -> Array:
    """JSON as an array of bytes, so that text can be stored beside the numbers."""
    return np.frombuffer(msgspec.json.encode(value), np.uint8)


def unpack(array: Array, kind: Any = list[str]) -> Any:
    return msgspec.json.decode(array.data, type=kind)
