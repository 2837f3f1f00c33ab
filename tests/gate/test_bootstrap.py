"""The candidate's own policy applies only where the target never had one."""

import pytest

from support.gating import BAD, GOOD, POLICY, no_verdict, proven

WEAK = {"tests": {"run": "true"}}


@pytest.mark.parametrize("branch", ["main", "trunk"])
def test_the_first_push_to_an_empty_remote(world, branch):
    clone = world.repository(branch=branch)
    clone.commit({**GOOD, POLICY: world.policy(refs=[f"refs/heads/{branch}"])})
    clone.ranex("install")
    assert "bootstrap" in clone.blocked("origin", branch)
    clone.ranex("run")
    assert "bootstrap" in clone.lands("origin", branch)
    clone.commit(BAD)
    assert "bootstrap" not in clone.blocked("origin", branch)


def test_the_remotes_default_branch_is_the_policy_branch(world):
    world.gated(world.policy(refs=["refs/heads/trunk"]), branch="trunk", hooks=False)
    clone = world.clone("second")
    clone.git("config", "--unset", "ranex.branch")
    clone.commit(GOOD)
    assert "policy from origin/trunk" in clone.blocked("origin", "trunk")
    clone.ranex("run")
    clone.lands("origin", "trunk")


def test_a_project_that_never_had_a_policy_adopts_one(world):
    clone = world.repository()
    before = clone.commit(GOOD)
    clone.lands()
    assert all(word in no_verdict(clone) for word in ("init", "uninstall"))
    proven(clone, {POLICY: world.policy()})
    clone.ranex("install")
    assert "bootstrap" in clone.lands()
    clone.commit({**BAD, POLICY: world.policy(WEAK)})
    assert "has no policy" in no_verdict(clone, "run", "--base", before)


def test_a_stale_view_of_a_remote_is_no_bootstrap_for_a_push(world):
    first = world.repository()
    first.commit(GOOD)
    first.lands()
    late = world.clone("late", hooks=False)
    first.commit({POLICY: world.policy()})
    first.lands()
    proven(late, {**BAD, POLICY: world.policy(WEAK)})
    late.ranex("install")
    assert "git fetch" in late.blocked("--force", "origin", "main")


def test_a_policy_that_was_removed_is_not_bootstrapped_again(world):
    clone = world.gated()
    clone.commit({POLICY: None})
    clone.git("push", "-q", "--no-verify")
    clone.commit({**BAD, POLICY: world.policy(WEAK)})
    assert "was removed" in no_verdict(clone, "run")
    assert "was removed" in clone.blocked()
    shallow = world.clone("shallow", "--depth=1", hooks=False)
    shallow.commit({**BAD, POLICY: world.policy(WEAK)})
    assert "--unshallow" in no_verdict(shallow, "run")


def test_a_policy_branch_that_was_never_fetched_names_the_fetch(world):
    first = world.gated(hooks=False)
    first.git("push", "-q", "origin", "main:topic")
    first.commit(GOOD)
    first.lands()
    clone = world.clone("single", "--single-branch", "--branch=topic", hooks=False)
    clone.commit({**BAD, POLICY: world.policy(WEAK)})
    fetch = no_verdict(clone, "run").partition("fix: ")[2]
    clone.git(*fetch.split()[1:])
    clone.ranex("run", expect=1)


def test_a_renamed_policy_branch_names_the_setting(world):
    clone = world.gated(world.policy(refs=["refs/heads/main", "refs/heads/trunk"]))
    world.remote.git("branch", "-m", "main", "trunk")
    clone.git("fetch", "-q", "--prune")
    clone.commit(GOOD)
    assert "git config ranex.branch" in no_verdict(clone, "run")
    assert "cannot be found" in clone.blocked()
    clone.git("config", "ranex.branch", "trunk")
    clone.ranex("run")
    clone.lands("origin", "HEAD:trunk")
