import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from qa_lightning.corpus import OFFICIAL_FILES, fetch, locate
from qa_lightning.corpus.downloads import OfficialFile
from qa_lightning.records import UserError

NAME = "dev-v1.1.json"
CONTENT = b"official" * 50_000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.send_header("Content-Length", len(CONTENT))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Stands in for the official site."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.body = 0, 200, CONTENT
        url = f"http://127.0.0.1:{server.server_port}/{NAME}"
        monkeypatch.setitem(OFFICIAL_FILES, NAME, OfficialFile(url, hashlib.sha256(CONTENT).hexdigest()))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("QA_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "data"


def contents(folder):
    return [path.name for path in folder.iterdir() if path.suffix != ".lock"]


def test_callers_at_once_share_one_download(server, folder):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(fetch, [NAME] * 3)) == [folder / NAME] * 3
    assert (folder / NAME).read_bytes() == CONTENT
    assert server.requests == 1


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [(200, CONTENT[:99], "connection failed"), (200, CONTENT.upper(), "wrong SHA-256"), (404, b"", "404")],
    ids=["cut off", "altered", "gone"],
)
def test_a_failed_download_leaves_nothing_and_says_what_to_do(server, folder, status, body, cause):
    server.status, server.body = status, body
    with pytest.raises(UserError, match=cause) as raised:
        fetch(NAME)
    assert f"Get it from {OFFICIAL_FILES[NAME].url} and put it in {folder}" in str(raised.value)
    assert contents(folder) == []


def test_the_remains_of_a_killed_download_are_cleared(folder):
    (folder / f".{NAME}.x1").mkdir(parents=True)
    (folder / f".{NAME}.x1" / NAME).write_bytes(CONTENT[:99])
    fetch(NAME)
    assert contents(folder) == [NAME]


def test_a_present_file_needs_no_network_and_no_writing(server, folder):
    folder.mkdir()
    (folder / NAME).write_bytes(CONTENT)
    assert list(folder.iterdir()) == [fetch(NAME)] == list(folder.iterdir())
    assert server.requests == 0


def test_the_users_own_file_is_left_alone(folder):
    folder.mkdir()
    (folder / NAME).write_text("mine")
    with pytest.raises(UserError, match="not the official"):
        fetch(NAME)
    assert (folder / NAME).read_text() == "mine"


def test_a_path_wins_over_an_official_name(folder):
    assert locate(NAME) == folder / NAME
    Path(NAME).write_text("mine")
    assert locate(NAME) == Path(NAME)
    with pytest.raises(UserError, match=r"other\.json: no such file"):
        locate("other.json")
    with pytest.raises(UserError, match="is a folder"):
        locate(str(folder))
