"""A new user's repository, and the ways they drive it."""

import json
import os
import pty
import subprocess

from support.world import CHECK

POLICY = ".ranex/policy.yaml"


def project(world, files=None, branch="main"):
    """A pushed project with no policy and no key."""
    clone = world.repository(branch=branch)
    clone.git("config", "--unset", "ranex.key")
    clone.commit({"state.txt": "good\n", **(files or {})})
    clone.git("push", "-q", "-u", "origin", branch)
    return clone


def data(clone, *args, **options):
    return json.loads(clone.ranex(*args, "--json", **options).stdout)


def init(clone, *args, **options):
    return data(clone, "init", "--command", CHECK, *args, **options)


def follow(clone, commands, **options):
    """Run printed commands. Only `submit` may stop short of PASS."""
    for argv in commands:
        done = clone.call(*argv, **options)
        assert done.returncode in ((0, 3) if "submit" in argv else (0,)), done.stdout + done.stderr


def landed(clone, branch="main"):
    return clone.world.remote.git("rev-parse", branch) == clone.git("rev-parse", "HEAD")


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def findings(clone, level, **options):
    """What `doctor` says at one level, as one text."""
    done = clone.ranex("doctor", "--json", expect=None, **options)
    found = json.loads(done.stdout)["findings"]
    assert done.returncode == any(one["level"] == "problem" for one in found)
    return "\n".join(f"{one['message']} | {one['fix']}" for one in found if one["level"] == level)


def in_terminal(clone, argv, typed):
    ours, theirs = pty.openpty()
    child = subprocess.Popen(argv, cwd=clone.path, stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    os.write(ours, typed.encode())
    shown = b""
    try:
        while chunk := os.read(ours, 4096):
            shown += chunk
    except OSError:  # the other end closed
        pass
    os.close(ours)
    return child.wait(), shown.decode()
