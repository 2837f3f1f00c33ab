import os
import signal
import sys

import pytest
from hypothesis import settings

from support.world import World

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A suite that is started in the background has these ignored, and so would the commands it signals.
for number in signal.SIGINT, signal.SIGHUP:
    signal.signal(number, signal.default_int_handler)

_DROPPED = ("GIT_", "RANEX_", "XDG_", "SSH_", "GITHUB_", "GITLAB_", "GITEA_", "GH_", "CI_")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has its own HOME and git configuration, and this Python's `git-ranex`."""
    for name in list(os.environ):
        if name.startswith(_DROPPED) and not name.startswith("GIT_SSL_"):
            monkeypatch.delenv(name)
    for name in ("RUSTUP_HOME", "CARGO_HOME"):
        monkeypatch.setenv(
            name, os.environ.get(name, os.path.expanduser(f"~/.{name[:-5].lower()}"))
        )
    home = tmp_path / "home"
    home.mkdir()
    (home / ".gitconfig").write_text(
        "[user]\nname = Test Author\nemail = author@example.com\n"
        "[init]\ndefaultBranch = main\n[advice]\ndetachedHead = false\n"
        '[protocol "file"]\nallow = always\n'
    )
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    return home


@pytest.fixture
def world(tmp_path, home):
    return World(tmp_path)
