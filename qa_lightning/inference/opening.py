"""From all that users may call MODEL to a model."""

import re
from collections.abc import Collection
from pathlib import Path

from qa_lightning.bundled import DEFAULT_READER
from qa_lightning.inference.model import MANIFEST, Model, load_model
from qa_lightning.inference.pretrained import load_pretrained
from qa_lightning.records import UserError


def model_path(name: str | Path) -> Path:
    return DEFAULT_READER if name == "default" else Path(name).expanduser()


def open_model(name: str | Path, trust: Collection[str] = ()) -> Model:
    """`default`, a run, model or exported folder, a checkpoint, or a Hugging Face name or folder."""
    path = model_path(name)
    for folder in (path, path / "model"):
        if (folder / MANIFEST).exists():
            return load_model(folder, trust)
    if (path / "config.json").exists():
        return load_pretrained(str(path))
    if path.is_dir():
        raise UserError(f"{path} is neither a model folder nor a run that has finished training.")
    if isinstance(name, str) and _is_hub_name(name):
        return load_pretrained(name)
    return load_model(path, trust)


def _is_hub_name(name: str) -> bool:
    """A mistyped path must not be sent to the hub, where a stranger could answer to it."""
    here = Path(name.partition("/")[0]).exists() or name.startswith("runs/") or name.endswith(".ckpt")
    return not here and re.fullmatch(r"\w[\w.-]*[/-][\w.-]+", name) is not None
