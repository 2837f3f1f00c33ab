"""Short forms for the tests that drive a gate from end to end."""

import base64
import json
import os
import shlex
import subprocess
import time

from support.programs import need, unavailable
from support.world import Clone

POLICY = ".ranex/policy.yaml"
GOOD = {"state.txt": "good again\n"}
BAD = {"state.txt": "bad\n"}


def proven(clone, files=None, *flags, **options):
    """Commit, and run the checks, which must pass."""
    commit = clone.commit(GOOD if files is None else files, *flags, **options)
    clone.ranex("run")
    return commit


def cause(clone, *args, **options):
    """The verdict's only cause."""
    (found,) = clone.verdict(*args, **options)["causes"]
    return found


def at(clone, ref="refs/heads/main"):
    """Where a ref is on the remote, or an empty string."""
    return clone.world.remote.git("for-each-ref", "--format=%(objectname)", ref)


def started(done):
    """The titles of the checks that a command ran."""
    lines = done.stderr.splitlines()
    return sorted(line.removesuffix(": running") for line in lines if line.endswith(": running"))


def follow(clone, said, lead="next: ", **options):
    """Type the first command that a message printed after `lead`, with a reason filled in."""
    line = next(line for line in said.splitlines() if line.startswith(lead))
    typed = line.removeprefix(lead).replace("--reason WHY", "--reason Agreed")
    return clone.ranex(*shlex.split(typed, comments=True)[2:], **options)


def refusal(done):
    """The one message of a command that reached no verdict."""
    assert done.returncode == 2, done.stdout + done.stderr
    assert done.stderr.count("git ranex: error: ") == 1, done.stderr
    assert "internal error" not in done.stderr and "Traceback" not in done.stderr
    assert "PASS" not in done.stdout
    return done.stderr


def no_verdict(clone, *args, **options):
    return refusal(clone.ranex(*(args or ["verdict"]), expect=2, **options))


def payload(line):
    return json.loads(base64.b64decode(json.loads(line)["payload"]))


def worktree(clone, name, *start):
    path = clone.world.root / name
    clone.git("worktree", "add", "-q", "--detach", path, *start)
    return Clone(clone.world, path)


def background(clone, *args, **options):
    """Start `git ranex` in a process group of its own, as a shell does."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(
        ["git-ranex", *args], cwd=clone.path, start_new_session=True, **pipes | options
    )


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def read_until(process, text):
    """Read a command's progress up to the line that holds `text`."""
    assert any(text in line for line in iter(process.stderr.readline, "")), text


def bwrap(*options):
    """The start of a command line that sees this machine, apart from `options`."""
    argv = [need("bwrap"), "--bind", "/", "/", "--dev", "/dev"]
    if subprocess.run([*argv, "true"], capture_output=True).returncode:
        unavailable("bubblewrap does not work here")
    return [*argv, *options]


def without_sandbox(world):
    """An environment in which bubblewrap does not work."""
    folder = world.root / "no-sandbox"
    folder.mkdir(exist_ok=True)
    (folder / "bwrap").write_text("#!/bin/sh\nexit 1\n")
    (folder / "bwrap").chmod(0o755)
    return {"PATH": f"{folder}:{os.environ['PATH']}"}


def written(date):
    """The options that give a commit its own author date, and so make it another change."""
    return {"env": {"GIT_AUTHOR_DATE": f"@{1_700_000_000 + date} +0000"}}
