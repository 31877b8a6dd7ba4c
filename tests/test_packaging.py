"""The package installs and works away from this checkout."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BUILD_FILES = ["pyproject.toml", "setup.py", "settings.ini", "MANIFEST.in", "README.md", "CHANGELOG.md", "LICENSE"]

FIT_A_TABLE = """
import numpy as np
import bayesdensity as bd

table = np.random.default_rng(0).normal(size=(100, 2))
print(bd.BayesDensity().fit(table).score(table), bd.__file__)
"""


def call(*command, cwd, **environment):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    result = subprocess.run(command, cwd=cwd, env=inherited | environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def as_wheel(source):
    call(sys.executable, "-m", "build", cwd=source)  # By way of the source archive, which tests that too.
    return next((source / "dist").glob("*.whl"))


def as_git_url(source):
    call("git", "init", cwd=source)
    call("git", "add", ".", cwd=source)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    call("git", *identity, "commit", "-m", "Snapshot", cwd=source)
    return f"git+{source.as_uri()}"


def package_files(folder):
    return {
        path.relative_to(folder) for path in (folder / "bayesdensity").rglob("*") if path.suffix in (".py", ".typed")
    }


@pytest.mark.parametrize("publish", [as_wheel, as_git_url])
def test_an_installed_copy_fits_a_table(publish, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT / "bayesdensity", source / "bayesdensity")
    for name in [*BUILD_FILES, ".gitignore"]:
        shutil.copy(ROOT / name, source)
    call(sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, publish(source), cwd=tmp_path)
    assert package_files(site) == package_files(ROOT)

    (installed,) = distributions(path=[str(site)])
    run_time = " ".join(requirement for requirement in installed.requires if "extra ==" not in requirement)
    assert "numpy" in run_time and "nbdev" not in run_time and "fastcore" not in run_time

    score, location = call(sys.executable, "-c", FIT_A_TABLE, cwd=tmp_path, PYTHONPATH=str(site)).split(maxsplit=1)
    assert Path(location.strip()).is_relative_to(site)
    assert float(score) == pytest.approx(-2.84, abs=0.4)  # Minus the entropy, within four standard errors.


def test_importing_loads_no_plotting_or_notebook_library():
    loaded = set(call(sys.executable, "-c", "import sys, bayesdensity; print(*sys.modules)", cwd=ROOT).split())
    assert "bayesdensity" in loaded
    assert not loaded & {"matplotlib", "ipywidgets", "nbdev", "fastcore"}
