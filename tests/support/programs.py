import os
import re
import shutil
import subprocess

import pytest


def need(program):
    """The path of an outside program. Without it a test skips, except in CI, where it fails."""
    found = shutil.which(program)
    if not found:
        unavailable(f"{program} is not installed")
    return found


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def use_newest_git(monkeypatch):
    """Put a git that has reftable first on PATH, from wherever it is on it."""
    for folder in os.get_exec_path():
        git = shutil.which("git", path=folder)
        version = git and subprocess.run([git, "version"], capture_output=True, text=True).stdout
        if version and tuple(map(int, re.findall(r"\d+", version)[:2])) >= (2, 45):
            return monkeypatch.setenv("PATH", folder, prepend=os.pathsep)
    return unavailable("git 2.45 or newer is not on PATH")
