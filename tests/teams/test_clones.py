"""Clones that hold less than everything, or hold it another way."""

import pytest

from support.programs import use_newest_git
from support.sharing import land


@pytest.fixture
def work(world):
    work = world.gated(files={"deep/file.txt": "x"})
    land(work, {"a": "1"})
    world.remote.git("config", "uploadpack.allowFilter", "true")
    return work


def gates(clone):
    clone.commit({"state.txt": "bad"})
    clone.ranex("run", expect=1)
    clone.blocked()
    clone.commit({"state.txt": "good again"})
    clone.ranex("run")
    assert "bootstrap" not in clone.lands()


@pytest.mark.parametrize("flag", ["--depth=1", "--filter=blob:none", "--filter=tree:0", "--sparse"])
def test_the_gate_works_in_a_smaller_clone(world, work, flag):
    clone = world.clone("small", flag)
    assert clone.verdict()["outcome"] == "PASS"
    gates(clone)


def test_the_gate_works_with_reftable(world, work, monkeypatch):
    use_newest_git(monkeypatch)
    clone = world.clone("table", "--ref-format=reftable")
    assert clone.git("rev-parse", "--show-ref-format") == "reftable"
    gates(clone)
    clone.ranex("audit", "main~2..main")
    clone.ranex("gc")


@pytest.mark.parametrize("flags", [(), ("--depth=1",)])
def test_a_single_branch_clone_is_never_a_bootstrap(world, work, flags):
    work.git("switch", "-q", "-c", "topic")
    work.commit({".ranex/policy.yaml": world.policy({"tests": {"run": "ls"}}), "state.txt": "bad"})
    work.lands("origin", "topic")
    work.git("switch", "-q", "main")
    land(work, {"a": "2"})
    clone = world.clone("single", "--single-branch", "-b", "topic", *flags, hooks=False)
    for _ in range(1 + len(flags)):
        message = clone.ranex("run", expect=2).stderr
        clone.git(*message.partition("fix: git ")[2].split())
    assert clone.ranex("run", expect=1).stdout.count("policy from origin/main") == 1


def test_audit_names_the_fetch_that_a_shallow_clone_needs(world, work):
    clone = world.clone("shallow", "--depth=1")
    assert "git fetch --unshallow" in clone.ranex("audit", "main..main", expect=2).stderr
    clone.git("fetch", "--unshallow")
    clone.ranex("audit", "main~..main")
