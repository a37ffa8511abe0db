"""`make` on a new checkout, with a mock interpreter so that nothing is downloaded."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
VERSION = (ROOT / ".python-version").read_text().strip()
MOCK_PYTHON = """#!/bin/sh
case "$*" in
*version_info*) echo {version} ;;
*realpath*) echo "$0" ;;
"-m venv"*) mkdir -p .venv/bin && cp "$0" .venv/bin/python ;;
"-m pip"*) echo "$*" >> pip.log; exit "$PIP_STATUS" ;;
esac
"""
pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="needs make")


def write_mock_python(path, version):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(MOCK_PYTHON.format(version=version))
    path.chmod(0o755)


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / "deploy").mkdir()
    for name in ("Makefile", ".python-version", "pyproject.toml", "requirements.txt"):
        shutil.copy(ROOT / name, tmp_path)
    shutil.copy(ROOT / "deploy/install.sh", tmp_path / "deploy")
    write_mock_python(tmp_path / "python", VERSION)
    return tmp_path


def run_install(checkout, pip_status=0):
    return subprocess.run(
        ["make", ".venv/installed", f"PYTHON={checkout / 'python'}"],
        cwd=checkout,
        env={"PATH": os.environ["PATH"], "PIP_STATUS": str(pip_status)},
        capture_output=True,
        text=True,
    )


def test_wrong_interpreter_gets_one_line_of_instructions(checkout):
    write_mock_python(checkout / "python", "3.11")
    message, make_error = run_install(checkout).stderr.splitlines()
    assert f"needs Python {VERSION}: get it from" in message
    assert make_error.startswith("make")
    assert not list(checkout.glob(".venv*"))


def test_failed_install_leaves_no_venv_and_can_be_retried(checkout):
    assert run_install(checkout, pip_status=1).returncode != 0
    assert not list(checkout.glob(".venv*"))
    assert run_install(checkout).returncode == 0
    assert (checkout / ".venv/installed").exists()
    pip_calls = (checkout / "pip.log").read_text().splitlines()
    assert ["--only-binary :all:" in call for call in pip_calls] == [True] * 3


@pytest.mark.parametrize("venv_version", ["3.11", VERSION])
def test_existing_venv_survives_a_failure_and_is_replaced_only_if_outdated(checkout, venv_version):
    write_mock_python(checkout / ".venv/bin/python", venv_version)
    (marker := checkout / ".venv/user-package").touch()
    assert run_install(checkout, pip_status=1).returncode != 0
    assert marker.exists() and not (checkout / ".venv/installed").exists()
    assert run_install(checkout).returncode == 0
    assert marker.exists() == (venv_version == VERSION)
    assert [path.name for path in checkout.glob(".venv*")] == [".venv"]


def test_every_file_names_the_same_python():
    assert f'requires-python = ">={VERSION}"' in (ROOT / "pyproject.toml").read_text()
    assert f"BASE=python:{VERSION}-slim" in (ROOT / "Dockerfile").read_text()
    assert f"Python {VERSION}" in (ROOT / "README.md").read_text()


def test_scripts_keep_lf_when_git_converts_line_endings(tmp_path):
    shutil.copy(ROOT / ".gitattributes", tmp_path)
    script = Path(shutil.copy(ROOT / "deploy/container.sh", tmp_path))
    git = "git -c core.autocrlf=true"
    commands = f"git init -q && {git} add . && rm container.sh && {git} checkout container.sh"
    subprocess.run(commands, shell=True, cwd=tmp_path, check=True)
    assert b"\r" not in script.read_bytes()
