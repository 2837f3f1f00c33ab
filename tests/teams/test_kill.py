"""`kill -9` at random points. Each case kills 25 times, so they make 200 together."""

import os
import random
import signal
import time
from contextlib import suppress

import pytest

from support.sharing import all_lines, start


def family(pid):
    """A process and its descendants, those in sessions of their own included."""
    children = []
    with suppress(OSError):
        for task in os.listdir(f"/proc/{pid}/task"):
            with open(f"/proc/{pid}/task/{task}/children") as listing:
                children += listing.read().split()
    return [pid, *(member for child in children for member in family(int(child)))]


def killed(work, delay, everything, *args):
    """What the command printed before it died."""
    process = start(work, "git-ranex", *args, start_new_session=True)
    time.sleep(delay)
    for pid in family(process.pid) if everything else [-process.pid]:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    return process.communicate()[0]


@pytest.mark.parametrize("seed", range(8))
def test_a_killed_command_loses_nothing_and_needs_no_clean_up(world, seed):
    work = world.gated()
    chance = random.Random(seed)
    spans = {}
    for number in range(-3, 25):
        command = ("run", "sync", "merge")[number % 3]
        name = f"topic{number}"
        work.git("switch", "-q", "-c", name, "main")
        work.commit({name: "work"})
        if command == "sync":
            work.ranex("run")
        # Main is checked out for half of the merges. Git's own merge into a working tree is not
        # safe to kill, which is why it is detached; all else may be killed with every child.
        in_worktree = command == "merge" and seed % 2
        if in_worktree:
            work.git("switch", "-q", "main")
        args = (command,) if command == "sync" else (command, name)
        saved = all_lines(work)
        if number >= 0:
            everything = seed >= 4 and command != "merge"
            printed = killed(work, chance.uniform(0.1, 1) * spans[command], everything, *args)
            assert saved <= all_lines(work)
            if "tests: passed" in printed:
                assert work.causes(name) == {}
        began = time.monotonic()
        work.ranex(*args)
        spans.setdefault(command, time.monotonic() - began)
        if command == "merge":
            assert work.git("rev-parse", "main") == work.git("rev-parse", name)
    work.ranex("sync")
    assert all_lines(world.remote) == all_lines(work)
    for repository in work, world.remote:
        repository.git("fsck", "--strict")
    assert work.git("status", "--porcelain") == ""
