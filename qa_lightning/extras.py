"""Libraries that only some features need."""

import importlib
from types import ModuleType

from qa_lightning.records import UserError


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise UserError(
            f'This needs the {extra} extra. In a clone of qa_lightning, run: pip install ".[{extra}]"'
        ) from None
