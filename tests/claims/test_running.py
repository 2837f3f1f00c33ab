"""Checks that cannot run, do not end, run side by side, or are interrupted."""

import os
import pty
import signal
import uuid
from contextlib import suppress
from pathlib import Path

import pytest

from support.gating import (
    BAD,
    GOOD,
    background,
    cause,
    proven,
    read_until,
    started,
    until,
    without_sandbox,
    worktree,
)
from support.programs import need
from support.world import CHECK, Clone


def alive(mark):
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if mark.encode() in path.read_bytes():
                return True
    return False


def held(world):
    """A check that notes its start, and waits until it is let go."""
    log, go = world.root / "started", world.root / "go"
    return f"echo >> {log}; until test -e {go}; do sleep 0.05; done", log, go


@pytest.mark.parametrize(
    "claim",
    [{"run": "the-tool"}, {"run": ["the-tool"]}, {"setup": "the-tool || false", "run": ":"}],
)
def test_a_missing_tool_or_a_failed_setup_records_nothing(world, claim):
    clone = world.gated(world.policy({"tests": claim}))
    clone.commit(GOOD)
    assert "could not run" in clone.ranex("run", expect=3).stderr
    assert clone.note() == [] and "absent" in clone.blocked()
    (world.root / "bin").mkdir()
    (world.root / "bin/the-tool").symlink_to(need("true"))
    clone.ranex("run", env={"PATH": f"{world.root}/bin:{os.environ['PATH']}"})
    clone.lands()


@pytest.mark.parametrize("sandbox", [True, False])
def test_a_hang_fails_and_no_child_outlives_a_check(world, sandbox):
    mark = uuid.uuid4().hex
    run = f"setsid sh -c 'sleep 300; : {mark}' & {CHECK} || sleep 300"
    clone = world.gated(world.policy({"tests": {"run": run, "timeout": 2}}))
    env = {} if sandbox else without_sandbox(world)
    clone.commit(BAD)
    clone.ranex("run", env=env, expect=1)
    assert cause(clone)["detail"]["timeout"] and "timed out" in clone.blocked()
    clone.commit(GOOD)
    clone.ranex("run", env=env)
    until(lambda: not alive(mark))
    clone.lands()


@pytest.mark.parametrize("hide", ["true", "git update-index --skip-worktree state.txt"])
def test_a_check_that_rewrites_a_tracked_file_fails(world, hide):
    claims = {"tests": {"run": f"sh before.sh; {CHECK}"}}
    clone = world.gated(world.policy(claims), {"before.sh": ""})
    clone.commit({**BAD, "before.sh": f"{hide}; echo good > state.txt"})
    clone.ranex("run", expect=1)
    assert "changed tracked files: state.txt" in clone.blocked()
    clone.commit({"before.sh": ""})
    clone.ranex("run", expect=1)
    assert cause(clone)["detail"]["exit"] == 1
    proven(clone)
    clone.lands()


def test_a_submodule_commit_that_is_not_here(world):
    Clone(world, world.root).git("init", "-q", "library")
    Clone(world, world.root / "library").commit(GOOD)
    first = world.gated(world.policy({"tests": {"run": f"cd vendor && {CHECK}"}}), hooks=False)
    first.git("submodule", "-q", "add", world.root / "library", "vendor")
    first.commit()
    first.lands("origin", "HEAD:refs/heads/topic")
    clone = world.clone("second", "--branch=topic")
    said = clone.ranex("run", expect=3).stderr
    assert "could not run" in said and "vendor" in said and clone.note() == []
    clone.git("submodule", "-q", "update", "--init")
    clone.ranex("run")
    clone.lands()


def test_an_lfs_object_that_is_not_here(world):
    need("git-lfs")
    clone = world.gated(world.policy({"tests": {"run": "grep -q content big.bin"}}), hooks=False)
    clone.git("lfs", "install", "--local", "--skip-repo")
    clone.git("lfs", "track", "*.bin")
    clone.commit({"big.bin": "content\n"})
    store, away = clone.path / ".git/lfs/objects", world.root / "away"
    store.rename(away)
    clone.write({"big.bin": None})  # or `git status` may store it again
    said = clone.ranex("run", expect=3).stderr
    assert "could not run" in said and "big.bin" in said and clone.note() == []
    away.rename(store)
    clone.ranex("run")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_keeps_what_had_finished_and_nothing_else(world, stop):
    run, log, go = held(world)
    clone = world.gated(world.policy({"quick": {"run": "true"}, "slow": {"run": run}}))
    clone.commit(GOOD)
    process = background(clone, "run")
    read_until(process, "quick: passed")
    until(log.exists)
    os.killpg(process.pid, stop)
    _, errors = process.communicate(timeout=120)
    assert process.returncode == 2 and "could not run" in errors and "Traceback" not in errors
    assert clone.causes() == {"slow": "absent"}
    until(lambda: not alive(str(go)))
    go.touch()
    assert started(clone.ranex("run")) == ["slow"]
    clone.lands()


def test_worktrees_that_ask_for_one_tree_share_one_run(world):
    run, log, go = held(world)
    clone = world.gated(world.policy({"tests": {"run": run}}), hooks=False)
    clone.commit(GOOD)
    linked = worktree(clone, "linked")
    first = background(clone, "run")
    try:
        until(log.exists)
        patient, impatient = background(linked, "run"), background(linked, "run")
        for process in patient, impatient:
            read_until(process, "waiting for another run")
        os.killpg(impatient.pid, signal.SIGINT)
        assert impatient.wait(timeout=60) == 2
    finally:
        go.touch()
    assert [process.wait(timeout=120) for process in (first, patient)] == [0, 0]
    assert log.read_text() == "\n"


def test_claims_run_side_by_side(world):
    def meeting(me, other):
        wait = f"until test -e {world.root}/{other}; do sleep 0.05; done"
        return {"run": f"touch {world.root}/{me}; {wait}", "timeout": 120}

    clone = world.gated(world.policy({"a": meeting("a", "b"), "b": meeting("b", "a")}), hooks=False)
    assert started(clone.ranex("run")) == ["a", "b"]


def test_one_job_means_one_check_at_a_time_over_all_worktrees(world):
    alone = {"run": f"mkdir {world.root}/busy && sleep 0.3 && rmdir {world.root}/busy"}
    clone = world.gated(world.policy({"a": alone, "b": alone}), hooks=False)
    linked = worktree(clone, "linked")
    linked.commit(GOOD)
    processes = [background(one, "run", "-j1") for one in (clone, linked)]
    assert [process.wait(timeout=120) for process in processes] == [0, 0]


def test_with_install_run_a_push_runs_what_is_missing(world):
    clone = world.gated()
    clone.commit(BAD)
    assert "running" not in clone.blocked()
    clone.ranex("install", "--run")
    said = clone.blocked()
    assert "tests: running" in said and "FAIL" in said
    clone.commit(GOOD)
    clone.lands()


def test_a_failure_shows_the_end_of_its_log_and_a_pass_shows_none(world):
    run = f"seq 1000 1999; printf 'title\\033]0;x\\007\\n'; {CHECK}"
    clone = world.gated(world.policy({"tests": {"run": run}}), hooks=False)
    assert "| 1999" not in clone.ranex("run").stderr
    assert "tests | 1000" in clone.ranex("run", "--force", "--verbose").stderr
    clone.commit(BAD)
    done = clone.ranex("run", "--json", expect=1)
    assert "| 1999" in done.stderr and "| 1500" not in done.stderr and "\x1b" not in done.stderr
    assert done.stdout.startswith("{") and "1500" in clone.ranex("show", "--logs").stdout


def test_a_terminal_sees_a_check_while_it_runs(world):
    run, _, go = held(world)
    clone = world.gated(world.policy({"tests": {"run": f"echo halfway; {run}"}}), hooks=False)
    ours, theirs = pty.openpty()
    clone.call("stty", "-F", os.ttyname(theirs), "cols", "80")
    process = background(clone, "run", stderr=theirs, env={**os.environ, "TERM": "xterm"})
    os.close(theirs)
    seen = b""
    try:
        while b"halfway" not in seen:
            seen += os.read(ours, 4096)
    finally:
        go.touch()
    assert b"tests" in seen and process.wait(timeout=120) == 0
    os.close(ours)


def test_run_says_that_uncommitted_changes_are_not_checked(world):
    work = world.gated()
    assert "uncommitted" not in work.ranex("run").stderr
    work.write({"state.txt": "bad"})
    for flags in (), ("--force",):
        assert "uncommitted changes are not checked" in work.ranex("run", *flags).stderr
    assert "uncommitted" not in work.ranex("run", "main").stderr


def test_the_placeholder_in_a_printed_excuse_is_not_signed(world):
    work = world.gated()
    work.commit({"state.txt": "bad"})
    work.ranex("run", expect=1)
    *printed, placeholder = work.verdict()["steps"][-1]["argv"][2:]
    assert "not a reason" in work.ranex(*printed, placeholder, expect=2).stderr
    assert len(work.note()) == 1
    work.ranex(*printed, "The mirror was down")
    assert len(work.note()) == 2


def test_a_key_that_is_not_enrolled_runs_a_claim_once(world):
    work = world.gated()
    ran = [started(work.ranex("run", key="laptop", expect=3)) for _ in range(2)]
    assert ran == [["tests"], []]
    assert started(work.ranex("run")) == ["tests"]
