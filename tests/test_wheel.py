import os
import shutil
import subprocess
import sys

import pytest

from tests.support import CONFIGS, ON_SAMPLE, ROOT, words


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folder that pip fills from a wheel. It builds from a copy, where no earlier build lies about."""
    source, target = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("installed")
    for folder in ("qa_lightning", "configs"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, source)
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", *offline]
    subprocess.run(words(*pip, "--target", target, source), check=True)
    return target


def files_in(folder):
    return {
        path.relative_to(folder)
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


def test_the_wheel_holds_every_file_of_the_package_and_every_config(installed):
    assert files_in(installed / "qa_lightning") >= files_in(ROOT / "qa_lightning")
    assert files_in(installed / "qa_lightning/configs") == files_in(CONFIGS)


def test_the_installed_command_trains_a_config_by_name(installed, workdir):
    args = ["fit", "--config", "bidaf_cnn", "--config", "smoke", *ON_SAMPLE, "--run_dir", "run"]
    environment = os.environ | {"PYTHONPATH": str(installed)}
    subprocess.run(words(installed / "bin/qa", *args), check=True, env=environment, timeout=200)
    assert (workdir / "run/model/manifest.json").exists()
    where = [sys.executable, "-c", "from qa_lightning.bundled import CONFIGS; print(CONFIGS)"]
    assert subprocess.check_output(where, env=environment, text=True).startswith(str(installed))


def test_the_installed_command_answers_with_no_model_named(installed, workdir):
    ask = [installed / "bin/qa", "ask", "Who keeps bees?", "--context", "Mira keeps bees in Oslo."]
    environment = os.environ | {"PYTHONPATH": str(installed)}
    assert subprocess.check_output(words(*ask), env=environment, text=True).startswith("Mira (")
