"""The official SQuAD and GloVe files: found in the data folder, or downloaded to it."""

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from qa_lightning.console import note
from qa_lightning.records import UserError
from qa_lightning.storage import file_hash, staged


@dataclass(frozen=True)
class OfficialFile:
    url: str
    sha256: str


_SQUAD = "https://rajpurkar.github.io/SQuAD-explorer/dataset/"
_GLOVE = "https://nlp.stanford.edu/data/"
OFFICIAL_FILES = {
    name: OfficialFile(site + name, sha256)
    for site, name, sha256 in [
        (_SQUAD, "train-v1.1.json", "3527663986b8295af4f7fcdff1ba1ff3f72d07d61a20f487cb238a6ef92fd955"),
        (_SQUAD, "dev-v1.1.json", "95aa6a52d5d6a735563366753ca50492a658031da74f301ac5238b03966972c9"),
        (_SQUAD, "train-v2.0.json", "68dcfbb971bd3e96d5b46c7177b16c1a4e7d4bdef19fb204502738552dede002"),
        (_SQUAD, "dev-v2.0.json", "80a5225e94905956a6446d296ca1093975c4d3b3260f1d6c8f68bc2ab77182d8"),
        (_GLOVE, "glove.6B.zip", "617afb2fe6cbd085c235baf7a465b96f4112bd7f7ccb2b2cbd649fed9cbcf2fb"),
        (_GLOVE, "glove.840B.300d.zip", "c06db255e65095393609f19a4cfca20bf3a71e20cc53e892aafa490347e3849f"),
    ]
}


def locate(source: str) -> Path:
    """The file at this path or, failing that, the official file of this name."""
    path = Path(source).expanduser()
    if path.is_file():
        return path
    if source in OFFICIAL_FILES:
        return fetch(source)
    if path.is_dir():
        raise UserError(f"{source} is a folder: name a file")
    raise UserError(f"{source}: no such file, and not one of the official names {', '.join(OFFICIAL_FILES)}")


def fetch(name: str) -> Path:
    """The official file in `QA_DATA_DIR`, downloaded if it is absent, and checked against its hash."""
    from platformdirs import user_cache_path

    official = OFFICIAL_FILES[name]
    path = Path(os.environ.get("QA_DATA_DIR") or user_cache_path("qa_lightning") / "data").expanduser() / name
    if not path.exists():
        try:
            _download(official, path)
        except OSError as error:
            raise UserError(
                f"could not download {name} ({_cause(error)}). Get it from {official.url} and put it in "
                f"{path.parent}, or set QA_DATA_DIR to a folder that has it"
            ) from None
    if file_hash(path) != official.sha256:
        raise UserError(
            f"{path} is not the official {name}: its SHA-256 differs. "
            "Move it away to have the official one downloaded, or give its path to use it as it is"
        )
    return path


def _download(official: OfficialFile, path: Path) -> None:
    from filelock import FileLock
    from pooch import HTTPDownloader

    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f".{path.name}.lock")):
        if path.exists():  # Another process got it while this one waited.
            return
        for leftover in path.parent.glob(f".{path.name}.*/{path.name}"):  # From a download that was killed.
            shutil.rmtree(leftover.parent)
        note(f"Downloading {official.url} to {path}")
        with staged(path) as draft:
            HTTPDownloader(progressbar=sys.stderr.isatty(), chunk_size=2**16)(official.url, draft, None)
            if file_hash(draft) != official.sha256:
                raise OSError("what arrived has the wrong SHA-256")


def _cause(error: OSError) -> str:
    from requests import RequestException

    if not isinstance(error, RequestException):
        return error.strerror or str(error)
    if error.response is None:
        return "the connection failed"
    return f"the server answered {error.response.status_code}"
