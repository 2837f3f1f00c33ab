"""`kill -9` at 200 random points, 25 for each seed, and at the worst point of a push."""

import os
import random
import signal
import time
from contextlib import suppress

import pytest

from ranex_git.errors import RanexError
from ranex_git.store.git import Git
from ranex_git.store.repository import Repository
from ranex_git.store.transport import Exchange

from support.sharing import EVIDENCE, all_lines, start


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


@pytest.mark.parametrize("again", [("ranex", "sync"), ("push", "origin", "main")])
def test_a_push_that_was_killed_in_a_remote_on_this_disk_needs_no_clean_up(world, again):
    work = world.gated()
    work.commit({"a": "1"})
    work.ranex("run")
    hook = world.remote.path / "hooks/reference-transaction"
    hook.write_text('#!/bin/sh\nif [ "$1" = prepared ]; then rm "$0"; kill -9 0; fi\n')
    hook.chmod(0o755)
    start(work, "git-ranex", "sync", start_new_session=True).communicate()
    assert (world.remote.path / f"{EVIDENCE}.lock").exists()
    work.git(*again)
    assert all_lines(world.remote) == all_lines(work) != set()


def test_a_lock_in_the_remote_that_changes_hands_is_left_to_its_holder(world, monkeypatch):
    work = world.gated()
    work.ranex("run")
    lock = world.remote.path / f"{EVIDENCE}.lock"
    lock.parent.mkdir(parents=True)
    lock.touch()

    def change_hands(_):
        lock.unlink()
        lock.touch()

    monkeypatch.setattr(time, "sleep", change_hands)
    with pytest.raises(RanexError, match="File exists"):
        Exchange(Repository(Git(str(work.path))), "origin").sync()
    assert lock.exists()


def test_a_stale_lock_on_a_server_is_named_and_not_taken_for_a_lack_of_access(world):
    work = world.gated()
    work.ranex("run")
    hook = world.remote.path / "hooks/pre-receive"
    refusal = f"Unable to create '{world.root}/elsewhere/{EVIDENCE}.lock': File exists."
    hook.write_text(f'#!/bin/sh\necho "{refusal}"; exit 1\n')
    hook.chmod(0o755)
    said = work.ranex("sync", expect=2).stderr
    assert "remove that lock file" in said and "write access" not in said
