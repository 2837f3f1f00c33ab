import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import NamedTuple

import pytest

from support.programs import unavailable

ROOT = Path(__file__).resolve().parents[2]
LATER = "999.0"


class Release(NamedTuple):
    source: Path  # a git repository of the working files
    sdist: Path
    wheel: Path
    later_wheel: Path
    wheelhouse: Path  # the dependencies, so that no install needs an index


def call(*argv, **options):
    done = subprocess.run(list(map(str, argv)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def snapshot(source):
    clean = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    names = call("git", "ls-files", "-zco", "--exclude-standard", cwd=ROOT, env=clean)
    for name in names.split("\0"):
        if (ROOT / name).is_file():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name)
    clean |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    author = ("-c", "user.name=Test Author", "-c", "user.email=author@example.com")
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Release"]):
        call("git", *command, cwd=source, env=clean)


def download(wheelhouse):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wanted = [*project["project"]["dependencies"], *project["build-system"]["requires"]]
    pip = [sys.executable, "-m", "pip", "wheel", "-w", wheelhouse, "pip", "editables", *wanted]
    done = subprocess.run(pip, capture_output=True, text=True)
    if done.returncode:
        unavailable(f"the dependencies cannot be downloaded: {done.stderr[-500:]}")


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """Built once, before any test has changed HOME, which holds the user's pip settings."""
    root = tmp_path_factory.mktemp("release")
    source, wheelhouse = root / "source", root / "wheelhouse"
    snapshot(source)
    download(wheelhouse)
    offline = {**os.environ, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheelhouse)}
    build = (sys.executable, "-m", "build", "--outdir")
    call(*build, root / "dist", source, env=offline)  # the sdist, then the wheel from it
    later = shutil.copytree(source, root / "later")
    (later / "ranex_git/__init__.py").write_text(f'__version__ = "{LATER}"\n')
    call(*build, root / "later-dist", "--wheel", later, env=offline)
    built = ("dist/*.tar.gz", "dist/*.whl", "later-dist/*.whl")
    return Release(source, *(next(root.glob(pattern)) for pattern in built), wheelhouse)


@pytest.fixture
def checkout():
    return ROOT
