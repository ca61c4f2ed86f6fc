"""From a reader's part of a config, nested `class_path` and `init_args`, to the reader."""

from collections.abc import Collection
from functools import partial
from pkgutil import resolve_name
from typing import Any

from torch import nn

from qa_lightning.readers import Reader
from qa_lightning.records import Inputs, UserError

_OWN_PACKAGES = {"qa_lightning.nn", "qa_lightning.readers"}


def build_reader(blueprint: dict[str, Any], inputs: Inputs, trust: Collection[str] = ()) -> Reader:
    return _factories(blueprint, trust)(inputs)


def _factories(value: Any, trust: Collection[str]) -> Any:
    """The blueprint with each `class_path` entry turned into a function that builds the part."""
    if isinstance(value, list):
        return [_factories(item, trust) for item in value]
    if not (isinstance(value, dict) and "class_path" in value):
        return value
    path = value["class_path"]
    if path.rpartition(".")[0] not in _OWN_PACKAGES and path not in trust:
        raise UserError(
            f"This model uses the class {path}, and loading that runs its code. To allow it: --trust {path}"
        )
    try:
        part = resolve_name(path)
    except (ImportError, AttributeError) as error:
        raise UserError(f"Cannot import {path} ({error}). Is it in this folder or on PYTHONPATH?") from None
    if not (isinstance(part, type) and issubclass(part, nn.Module)):
        raise UserError(f"{path} is not a part of a reader.")
    return partial(
        part, **{name: _factories(item, trust) for name, item in value.get("init_args", {}).items()}
    )
