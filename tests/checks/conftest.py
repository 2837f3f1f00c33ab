import os
import shutil
import threading
import time

import pytest

from ranex_git.checks import sandbox
from ranex_git.checks.execute import execute
from ranex_git.checks.model import Job, Source
from ranex_git.errors import CouldNotRun
from ranex_git.policy.model import Claim

from support.programs import unavailable


class Bench:
    """Runs claims on one clone's commits."""

    def __init__(self, clone):
        self.clone = clone
        self.secrets = ()
        self.shown = bytearray()

    @property
    def source(self):
        common = self.clone.git("rev-parse", "--path-format=absolute", "--git-common-dir")
        lines = self.clone.git("worktree", "list", "--porcelain").splitlines()
        tops = [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")]
        return Source(common, tuple(tops), tuple(map(str, self.secrets)))

    def job(self, script, rev="HEAD", drop=False, name="tests", setup="", **claim):
        argv = ("sh", "-c", script) if isinstance(script, str) else script
        claim = Claim(name, argv, setup=("sh", "-c", setup) if setup else (), **claim)
        tree, commit = self.clone.git("rev-parse", f"{rev}^{{tree}}", rev).split()
        return Job(claim, tree, commit, drop)

    def run(self, script, on_output=None, **options):
        return execute(self.job(script, **options), self.source, on_output or self.shown.extend)

    def out(self, script, **options):
        """The output of a check that must pass."""
        seen = self.run(script, **options)
        assert (seen.exit, seen.modified) == (0, ()), seen.log.decode()
        return seen.log.decode().strip()

    def refused(self, script, **options):
        with pytest.raises(CouldNotRun) as caught:
            self.run(script, **options)
        return caught.value

    def start(self, script, **options):
        """Start a check, wait for its first output, and return a function that joins it."""
        outcome, printed = [], threading.Event()

        def work():
            try:
                outcome.append(self.run(script, lambda _: printed.set(), **options))
            except CouldNotRun as error:
                outcome.append(error)

        def join():
            thread.join(60)
            return outcome[0]

        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        assert printed.wait(60), outcome
        return join

    def of(self, clone):
        return Bench(clone)


@pytest.fixture
def bench(world):
    clone = world.repository()
    clone.commit({"state.txt": "good\n", "src/code.txt": "code\n"})
    return Bench(clone)


@pytest.fixture
def without(monkeypatch, tmp_path):
    """Take a program off PATH."""

    def hide(program):
        folders = os.environ["PATH"].split(":")
        for index, folder in enumerate(folders):
            if shutil.which(program, path=folder):
                copy = tmp_path / f"no-{program}{os.path.realpath(folder).replace('/', '-')}"
                if not copy.exists():
                    copy.mkdir()
                    for name in set(os.listdir(folder)) - {program}:
                        os.symlink(f"{folder}/{name}", f"{copy}/{name}")
                folders[index] = str(copy)
        monkeypatch.setenv("PATH", ":".join(folders))

    return hide


@pytest.fixture
def sandboxed():
    if not sandbox.available():
        unavailable("bubblewrap does not work here")


@pytest.fixture
def unsandboxed(without):
    without("bwrap")


@pytest.fixture(params=["sandboxed", "unsandboxed"])
def isolation(request):
    request.getfixturevalue(request.param)
    return request.param


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    return wait
