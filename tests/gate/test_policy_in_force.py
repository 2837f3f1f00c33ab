"""The target's policy holds, and only its owners can change it."""

import pytest

from support.gating import BAD, GOOD, POLICY, cause, follow, no_verdict, proven, started
from support.world import CHECK

WEAK = {"tests": {"run": "true"}}


@pytest.mark.parametrize("how", ["weakened", "dropped", "deleted"])
def test_code_never_lands_under_rules_that_it_wrote(world, how):
    clone = world.gated()
    policies = {"weakened": world.policy(WEAK), "dropped": world.policy({"lint": {"run": "true"}})}
    clone.commit({**BAD, POLICY: policies.get(how)})
    clone.ranex("submit", expect=None)
    assert clone.causes()["tests"] == "failed"
    assert "FAIL" in clone.blocked()
    clone.commit({**GOOD, POLICY: policies.get(how, world.policy())})
    clone.ranex("submit")
    assert clone.verdict()["policy"]["basis"] == "base"
    clone.lands()


def test_a_policy_edited_on_disk_is_not_read(world):
    clone = world.gated()
    clone.commit(BAD)
    clone.write({POLICY: world.policy(WEAK)})
    clone.ranex("run", expect=1)
    assert "FAIL" in clone.blocked()
    clone.write({POLICY: "not: [a policy", **GOOD})
    clone.git("commit", "-qm", "Fix", "state.txt")
    clone.ranex("run")
    clone.lands()


def test_a_stranger_cannot_enrol_themselves(world):
    clone = world.gated()
    policy = world.policy(signers=("ada", "eve")) | {"roles": {"owners": ["ada", "eve"]}}
    clone.commit({POLICY: policy})
    assert "not in the policy" in clone.ranex("run", key="eve", expect=3).stderr
    clone.ranex("submit", key="eve", expect=None)
    assert clone.causes()["tests"] == "refused" and "protect" in clone.causes()
    clone.blocked()
    clone.ranex("submit")
    clone.lands()


def test_a_lone_owner_replaces_a_broken_check(world):
    clone = world.gated(world.policy({"tests": {"run": "false"}}, signers=("ada", "bob")))
    clone.commit({POLICY: world.policy(signers=("ada", "bob"))})
    clone.ranex("submit", key="bob", expect=None)
    assert clone.verdict()["policy"]["basis"] == "amendment"
    assert clone.causes() == {"protect": "absent"}
    follow(clone, clone.blocked())
    assert "amendment" in clone.lands()


def test_an_amendment_must_pass_its_own_claims(world):
    clone = world.gated()
    clone.commit({POLICY: world.policy({"tests": {"run": CHECK}, "new": {"run": "false"}})})
    clone.ranex("submit", expect=None)
    assert clone.causes() == {"new": "failed"}
    clone.blocked()
    clone.commit({POLICY: world.policy({"tests": {"run": CHECK}, "new": {"run": "true"}})})
    clone.ranex("submit")
    clone.lands()


def test_an_amendment_can_enrol_the_only_signer_of_a_claim(world):
    clone = world.gated()
    claims = {"tests": {"run": CHECK, "by": ["ci"]}}
    clone.commit({POLICY: world.policy(claims, signers=("ada", "ci"))})
    clone.ranex("submit")
    clone.lands()
    clone.commit({POLICY: world.policy(claims, signers=("ada", "ci", "bob"))})
    clone.ranex("submit", expect=None)
    clone.ranex("run", expect=3)
    assert clone.causes() == {"tests": "refused"}
    clone.ranex("run", key="ci")
    clone.lands()


def test_an_amendment_and_the_code_after_it_go_in_one_push(world):
    clone = world.gated()
    clone.commit({POLICY: world.policy({"tests": {"run": "grep -q bad state.txt"}})})
    clone.ranex("submit", expect=None)
    clone.commit({POLICY: world.policy(WEAK)}, "--amend")
    clone.ranex("submit")
    clone.git("switch", "-qc", "topic")
    clone.commit(BAD)
    clone.blocked()
    clone.ranex("run")
    assert clone.lands().count("PASS") == 2


@pytest.mark.parametrize(
    ("files", "state"),
    [
        ({POLICY: None}, "gone"),
        ({POLICY: "version: 1\nclaimz: {}\n"}, "invalid"),
        ({POLICY: None, f"{POLICY}/inside": ""}, "invalid"),
    ],
)
def test_not_even_an_owner_lands_a_policy_that_is_unusable(world, files, state):
    clone = world.gated()
    clone.commit(files)
    clone.ranex("submit", expect=None)
    found = cause(clone)
    assert (found["claim"], found["detail"]["policy"]) == ("policy", state)
    assert "FAIL" in clone.blocked()


def test_a_protected_path_needs_its_guardians_submission(world):
    guarded = {"tests/conftest.py": ["owners"]}
    clone = world.gated(world.policy(signers=("ada", "bob"), protect=guarded))
    clone.commit({"tests/other.py": ""})
    clone.ranex("run", key="bob")
    clone.lands()
    clone.commit({"tests/conftest.py": ""})
    clone.ranex("submit", key="bob", expect=None)
    assert cause(clone)["detail"]["paths"] == ["tests/conftest.py"]
    clone.blocked()
    clone.ranex("submit")
    clone.commit({"tests/conftest.py": "# later\n"}, "--amend")
    clone.ranex("run", key="bob", expect=3)
    follow(clone, clone.blocked())
    clone.lands()


def test_a_record_for_another_definition_is_mismatched(world):
    clone = world.gated()
    clone.commit({POLICY: world.policy(WEAK)})
    clone.ranex("submit")
    tree = clone.git("rev-parse", "HEAD^{tree}")
    clone.git("reset", "-q", "--hard", "origin/main")
    clone.commit({"extra": ""})
    clone.git("push", "-q", "--no-verify")
    mixed = clone.git("commit-tree", "-m", "Mixed", "-p", "HEAD", tree)
    assert clone.causes(mixed) == {"tests": "mismatched", "protect": "mismatched"}
    assert "another definition" in clone.blocked("origin", f"{mixed}:refs/heads/main")
    clone.ranex("submit", mixed)
    clone.lands("origin", f"{mixed}:refs/heads/main")


def test_every_gate_that_matches_a_ref_applies(world):
    policy = world.policy({"tests": {"run": CHECK}, "lint": {"run": "true"}}, require=["tests"])
    policy["gates"]["all"] = {"refs": ["refs/heads/ma*"], "require": ["lint"]}
    clone = world.gated(policy)
    clone.commit(GOOD)
    assert started(clone.ranex("run", "--claim", "tests", expect=3)) == ["tests"]
    assert sorted(clone.verdict()["gates"]) == ["all", "main"]
    follow(clone, clone.blocked())
    clone.lands()
    assert "no claim typo" in no_verdict(clone, "run", "--claim", "typo")


def test_recovery_admits_exactly_one_policy(world):
    clone = world.gated(hooks=False)
    clone.commit({POLICY: "version: [\n"})
    clone.lands()
    clone.ranex("install", expect=None)
    clone.commit({POLICY: world.policy()})
    assert "ranex.recover" in no_verdict(clone)
    clone.git("config", "ranex.recover", clone.git("rev-parse", f"HEAD:{POLICY}"))
    repair = proven(clone, {})
    clone.commit(GOOD)
    clone.blocked()
    assert "recovery" in clone.lands("origin", f"{repair}:refs/heads/main")
