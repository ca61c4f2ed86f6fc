"""What comes with the package: a trained reader, and configs that are found by name."""

from collections.abc import Sequence
from pathlib import Path

_PACKAGE = Path(__file__).parent
DEFAULT_READER = _PACKAGE / "default_reader"
# A wheel has them inside the package, and a clone beside it.
CONFIGS = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


def with_bundled_configs(args: Sequence[str]) -> list[str]:
    """The arguments with `--config NAME` pointing at a row or an overlay, unless a file has that name."""
    files = {
        file.stem: str(file) for pattern in ("*.yaml", "overlays/*.yaml") for file in CONFIGS.glob(pattern)
    }
    words = [word for arg in args for word in (arg.split("=", 1) if arg.startswith("--config=") else [arg])]
    return [
        files.get(word, word) if before in ("-c", "--config") and not Path(word).is_file() else word
        for before, word in zip(["", *words], words, strict=False)
    ]
