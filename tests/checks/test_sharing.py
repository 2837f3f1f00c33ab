"""What a user's runs share: slots, and room for checkouts."""

import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ranex_git.checks import retention
from ranex_git.checks.interrupts import interrupt
from ranex_git.checks.retention import prune
from ranex_git.checks.slots import slot
from ranex_git.errors import CouldNotRun

HOLD = "from ranex_git.checks.slots import slot\nwith slot(print, 1): print('held', flush=True); {}"


def take(waiting, jobs):
    with slot(waiting, jobs):
        return True


def test_slots_are_shared_between_processes_and_freed_by_death():
    waiting = threading.Event()
    argv = [sys.executable, "-c", HOLD.format("input()")]
    with (
        ThreadPoolExecutor() as pool,
        subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder,
    ):
        assert holder.stdout.readline() == b"held\n"
        assert take(pytest.fail, 2)
        queued = pool.submit(take, waiting.set, 1)
        assert waiting.wait(30) and not queued.done()
        holder.kill()
        assert queued.result(30)


def test_an_interrupt_ends_a_wait():
    with slot(pytest.fail, 1), pytest.raises(CouldNotRun, match="interrupted"):
        take(interrupt, 1)


def test_a_run_inside_a_check_does_not_wait_for_that_check(bench, isolation):
    with slot(pytest.fail, 1):
        assert bench.out((sys.executable, "-c", HOLD.format("pass")), timeout=30) == "held"


def checkout(bench, name):
    return Path(bench.out("pwd", name=name)).parent


def test_prune_removes_old_and_orphaned_checkouts(bench, world):
    other = bench.of(world.repository("other"))
    other.clone.commit()
    recent, old, orphan = checkout(bench, "a"), checkout(bench, "b"), checkout(other, "a")
    assert prune(bench.source.common_dir) == 0
    os.utime(old / "lock", (1, 1))
    shutil.rmtree(other.clone.path)
    assert prune(bench.source.common_dir) == 2
    assert (recent.exists(), old.exists(), orphan.exists()) == (True, False, False)


def test_everything_spares_busy_checkouts_and_other_repositories(bench, world, tmp_path):
    other = bench.of(world.repository("other"))
    other.clone.commit()
    idle, foreign = checkout(bench, "a"), checkout(other, "a")
    join = bench.start(f"echo; until test -e {tmp_path}/go; do sleep 0.02; done; cat state.txt")
    assert prune(bench.source.common_dir, everything=True) == 1
    (tmp_path / "go").touch()
    assert join().log == b"\ngood\n"
    assert (idle.exists(), foreign.exists()) == (False, True)


def test_the_bound_keeps_itself(bench, monkeypatch):
    monkeypatch.setattr(retention, "MAX_CHECKOUTS", 2)
    folders = [checkout(bench, name) for name in "abac"]
    assert [folder.exists() for folder in folders] == [True, False, True, True]


def test_pruning_beside_runs_harms_none(bench):
    common = bench.source.common_dir
    with ThreadPoolExecutor(3) as pool:
        runs = [pool.submit(bench.out, "cat state.txt") for _ in range(15)]
        while not all(run.done() for run in runs):
            prune(common, everything=True)
    assert {run.result() for run in runs} == {"good"}
