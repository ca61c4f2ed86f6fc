import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from qa_lightning.features.cache import cached, unpack
from qa_lightning.features.featurizer import Featurizer
from qa_lightning.features.preparation import Preparation
from qa_lightning.features.settings import DataSettings
from tests.support import CONFIGS, ON_SAMPLE, fit_args, qa, words


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("QA_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_content_and_settings_decide_not_names_sizes_or_times(tmp_path):
    def tokens(city, **settings):
        (file := tmp_path / "set.csv").write_text(
            f"context,question,answer\nIn {city} he can't.,Where?,{city}\n"
        )
        os.utime(file, (0, 0))
        data = DataSettings(str(file), str(file), featurizer=Featurizer(**settings))
        return unpack(Preparation(data).tokens("train")["words"])

    assert {"Rome", "n't"} <= set(tokens("Rome"))
    assert "Oslo" in tokens("Oslo")
    assert "n't" not in tokens("Oslo", language="de")


def test_a_failed_build_leaves_nothing_to_load():
    class FullDisk:
        def __array__(self, *args, **kwargs):
            raise OSError("No space left on device")

    with pytest.raises(OSError, match="No space"):
        cached("key", lambda: {"a": np.arange(3), "b": FullDisk()})
    assert cached("key", lambda: {"c": np.arange(2)}).keys() == {"c"}


def test_those_who_share_a_cache_build_once():
    builds = []

    def build():
        builds.append(time.sleep(0.2))
        return {"a": np.arange(3)}

    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: cached("key", build)["a"].tolist(), range(3)))
    assert (results, len(builds)) == ([[0, 1, 2]] * 3, 1)


def test_a_copied_cache_trains_without_spacy(cache, workdir, monkeypatch):
    qa("prepare", "--config", CONFIGS / "baseline_features.yaml", *ON_SAMPLE)
    monkeypatch.setenv("QA_CACHE_DIR", str(shutil.move(cache, workdir / "copy")))
    script = "import sys; sys.modules['spacy'] = None; from qa_lightning.cli import main; main()"
    subprocess.run(
        words(sys.executable, "-c", script, *fit_args("baseline_features", "--run_dir", "run")), check=True
    )
    assert (workdir / "run/model/weights.safetensors").exists()
