"""Hugging Face models, by name or folder. Their own code is never run."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from qa_lightning.extras import import_extra
from qa_lightning.records import UserError

# Settings of a config that can name code to fetch or import.
_NAMES_CODE = ("auto_map", "implementation", "kernel_config", "quantization", "custom")


def transformers() -> ModuleType:
    library = import_extra("transformers", "transformers")
    library.logging.set_verbosity_error()
    if not sys.stderr.isatty():
        library.logging.disable_progress_bar()
    return library


@contextmanager
def opening(name: str) -> Iterator[ModuleType]:
    library = transformers()
    try:
        yield library
    except (OSError, ValueError, KeyError, RuntimeError) as error:
        cause = str(error).strip().partition("\n")[0][:200]
        raise UserError(f"{name} is no folder or Hugging Face model that can be opened: {cause}") from None


def plain_config(settings: dict[str, Any]) -> Any:
    """The config of one of the library's own architectures."""

    def plain(settings: dict[str, Any]) -> dict[str, Any]:
        return {
            key: plain(value) if isinstance(value, dict) else value
            for key, value in settings.items()
            if not (key.startswith("_") or any(word in key for word in _NAMES_CODE))
        }

    return transformers().AutoConfig.for_model(**plain(settings))
