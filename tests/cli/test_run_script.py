"""The script `run`, in a project that installs from nowhere but itself."""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

RUN = Path(__file__).parents[2] / "run"


@pytest.fixture
def script(tmp_path, monkeypatch):
    """The script's functions, for a checkout in `tmp_path`. Its calls of pip are only listed."""
    (tmp_path / "pyproject.toml").touch()
    names = runpy.run_path(shutil.copy(RUN, tmp_path))["install"].__globals__
    names["installs"], call = [], subprocess.check_call

    def offline(command, **options):
        if "pip" in command:
            names["installs"].append(command)
        else:
            call([*command, "--without-pip"], **options)

    monkeypatch.setattr(subprocess, "check_call", offline)
    return names


def test_a_venv_of_too_old_a_python_is_made_again(script):
    script["PYTHON"].parent.mkdir(parents=True)
    script["PYTHON"].write_text("#!/bin/sh\nexit 1\n")
    script["PYTHON"].chmod(0o755)
    script["install"](None)
    script["install"](None)
    assert script["is_usable"](script["PYTHON"]) and len(script["installs"]) == 1


def test_too_old_a_python_is_named_and_makes_no_venv(script):
    script["LEAST_VERSION"] = (3, 99)
    with pytest.raises(SystemExit, match="or later"):
        script["install"](None)
    assert not script["VENV"].exists()


def test_it_needs_no_shell(tmp_path):
    checkout = Path(shutil.copy(RUN, tmp_path)).parent
    (checkout / "pyproject.toml").touch()
    python = checkout / ".venv" / "bin" / "python"
    python.parent.mkdir(parents=True)
    python.write_text(f"#!{sys.executable}\nimport sys; print(*sys.argv[1:])\n")
    python.chmod(0o755)
    (checkout / ".venv" / "installed-sqlfim").touch()
    command = [sys.executable, checkout / "run", "info", "a b"]
    printed = subprocess.check_output(command, text=True, env=os.environ | {"PATH": ""})
    assert printed == "-m sqlfim info a b\n"
