"""The base's tests must still run, unless the policy or an owner says otherwise."""

import pytest

from support.gating import GOOD, POLICY, cause, follow, no_verdict, proven, started, written
from support.suites import SCRIPTED, tap

ON_BASE = "tests (on the base, for its test list)"
ASIDE = "to set it aside: "
BREAKS = {"cannot run": "exit 127", "gives no report": "exit 1"}


def gated(world, files=None, **claim):
    claims = {"tests": SCRIPTED | {"run": f". ./before.sh; {SCRIPTED['run']}"} | claim}
    return world.gated(world.policy(claims), {"before.sh": "", **tap("a", "b"), **(files or {})})


def test_run_makes_the_bases_list_once(world):
    clone = gated(world)
    clone.commit(tap("a", "b", "c"))
    assert started(clone.ranex("run")) == ["tests", ON_BASE]
    clone.commit(tap("b", "a"))
    clone.commit(GOOD)
    assert started(clone.ranex("run")) == ["tests"]
    clone.lands()


def test_a_pass_is_not_proof_until_the_base_has_a_list(world):
    clone = gated(world)
    clone.commit(tap("a"))
    clone.ranex("run", "--base", "HEAD")
    assert "no test list" in (said := clone.blocked())
    assert "nothing to excuse" in no_verdict(clone, "excuse", "tests", "--reason", "Untried")
    assert started(follow(clone, said, expect=1)) == [ON_BASE]
    assert cause(clone)["detail"]["vanished"] == ["b"]


@pytest.mark.parametrize("broken", BREAKS)
def test_a_broken_base_gives_way_to_its_nearest_ancestor(world, broken):
    clone = gated(world)
    proven(clone, tap("a", "b", "c"))
    clone.commit({"before.sh": BREAKS[broken]})
    clone.git("push", "-q", "--no-verify")
    clone.commit({"before.sh": "", **tap("a", "b"), **GOOD})
    clone.ranex("run", expect=1)
    assert cause(clone)["detail"]["vanished"] == ["c"]
    proven(clone, tap("a", "b", "c"))
    clone.lands()


def test_a_base_whose_run_stopped_early_hides_no_deleted_test(world):
    clone = gated(world)
    proven(clone, tap("a", "b", "c"))
    clone.commit({"before.sh": "trap 'exit 1' EXIT", **tap("a")})
    clone.git("push", "-q", "--no-verify")
    clone.commit({"before.sh": "", **tap("a", "b"), **GOOD})
    clone.ranex("run", expect=1)
    assert cause(clone)["detail"]["vanished"] == ["c"]
    proven(clone, tap("a", "b", "c"))
    clone.lands()


@pytest.mark.parametrize("broken", BREAKS)
def test_with_no_list_anywhere_an_owner_excuses_its_absence(world, broken):
    clone = gated(world, {"before.sh": BREAKS[broken]})
    clone.commit({"before.sh": ""})
    assert "no test list" in clone.ranex("run", expect=3).stdout
    follow(clone, clone.blocked(), ASIDE)
    clone.commit(GOOD, "--amend")
    clone.ranex("run")
    clone.lands()


def test_the_policy_allows_named_skips_and_losses_and_no_others(world):
    allowed = {"allow_skips": {"win*": "Windows only"}, "allow_missing": {"id[*": "Random"}}
    clone = gated(world, tap("a", "b", "windows", "id[1]"), **allowed)
    clone.commit(tap("a # SKIP", "id[2] # SKIP", "c"))
    said = clone.ranex("run", expect=1).stdout
    detail = cause(clone)["detail"]
    assert (detail["skipped"], detail["vanished"]) == (["a", "id[2]"], ["b", "windows"])
    assert 'allow_missing:\n      "b": WHY' in said
    clone.blocked()
    proven(clone, tap("a", "b", "windows # SKIP", "id[2]"))
    clone.lands()


def test_a_change_cannot_allow_its_own_skip(world):
    clone = world.gated(world.policy({"tests": SCRIPTED}), tap("a", "b"))
    allowing = world.policy({"tests": SCRIPTED | {"allow_skips": {"b": "Later"}}})
    clone.commit({POLICY: allowing, **tap("a", "b # SKIP")})
    clone.ranex("submit", expect=None)
    assert clone.causes() == {"tests": "failed"}
    clone.commit(tap("a", "b"), "--amend")
    clone.ranex("submit")
    clone.lands()
    proven(clone, tap("a", "b # SKIP"))
    clone.lands()


def test_an_excuse_for_tests_follows_its_change_and_covers_nothing_else(world):
    clone = gated(world, tap("a", "b", "c", "d"))
    clone.git("switch", "-qc", "topic")
    clone.commit(tap("a", "b # SKIP", "d"), **written(1))
    clone.ranex("run", expect=1)
    assert "does not name" in no_verdict(clone, "excuse", "tests", "--test", "a", "--reason", "No")
    clone.ranex("excuse", "tests", "--test", "b", "--reason", "Slow")
    assert cause(clone)["detail"]["counts"] == {"vanished": 1}
    follow(clone, clone.blocked(), ASIDE)
    clone.commit(tap("a", "b # SKIP"), "--amend")
    clone.ranex("run", expect=1)
    assert cause(clone)["detail"]["vanished"] == ["d"]
    clone.commit({**tap("a", "b # SKIP", "d"), "before.sh": "exit 1"}, "--amend")
    clone.ranex("run", expect=1)
    clone.commit({"before.sh": "# mended"}, "--amend", message="Reworded")

    clone.git("switch", "-q", "main")
    clone.commit(tap("a", "b", "d"), **written(2))
    clone.ranex("run", expect=1)
    proven(clone, {**tap("a", "b", "c", "d"), **GOOD}, "--amend")
    clone.lands()

    clone.git("rebase", "-q", "main", "topic")
    clone.ranex("run")
    assert "Slow" in clone.lands()


def test_an_excuse_for_a_flake_does_not_wave_lost_tests_through(world):
    clone = gated(world, {"before.sh": 'test -z "$FLAKE" || exit'}, env=["FLAKE"])
    clone.commit(tap("a"))
    clone.ranex("run", env={"FLAKE": "1"}, expect=1)
    (flake,) = cause(clone)["detail"]["records"]
    assert started(clone.ranex("run", "--force", expect=1)) == ["tests", ON_BASE]
    clone.ranex("excuse", "tests", "--record", flake, "--reason", "A flake")
    assert "ran on the base, but not here: b" in clone.blocked()


def test_a_run_that_only_lacks_tests_does_not_contradict_a_complete_one(world):
    run = 'sed "s/- b$/- b $MARK/" tests.tap > report.tap'
    clone = gated(world, run=run, env=["MARK"])
    clone.commit(GOOD)
    clone.ranex("run", env={"MARK": "# SKIP"}, expect=1)
    clone.ranex("run", "--force")
    clone.lands()
