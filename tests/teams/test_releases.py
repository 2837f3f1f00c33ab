"""Tags and release branches take from main only what landed there as a whole."""

import json

import pytest
import yaml

from ranex_git.gate.provenance import DEPTH, MAX_WALK

from support.sharing import EVIDENCE

REVIEW = {"review": {"by": ["judge"]}, "protect": {"ci": ["owners"]}}
PROTECT = {"protect": {"ci": ["owners"]}}


def gated(world, rules):
    policy = world.policy(signers=("ada", "dev", "judge"), **rules)
    policy["gates"]["main"]["refs"] += ["refs/tags/v*", "refs/heads/release"]
    work = world.gated(policy)
    work.git("config", "ranex.key", world.key("dev"))
    return work


def land(work, rules, *submitting):
    work.ranex("submit", *submitting)
    if "review" in rules:
        work.ranex("approve", key="judge")
    work.lands()


@pytest.mark.parametrize("rules", [REVIEW, PROTECT], ids=["review", "protect"])
@pytest.mark.parametrize("route", ["first parent", "second parent", "no policy"])
def test_a_commit_in_the_middle_of_a_landing_has_not_landed(world, rules, route):
    work = gated(world, rules)
    start, policy = work.git("rev-parse", "HEAD"), (work.path / ".ranex/policy.yaml").read_text()
    if route == "no policy":
        work.commit({".ranex/policy.yaml": None})
    unseen = work.commit({"ci": "weakened", ".ranex/policy.yaml": policy})
    work.ranex("run", expect=3)
    whole = work.commit({"ci": None, "a": "1"})
    if route == "second parent":
        work.git("reset", "-q", "--hard", start)
        work.git("merge", "-q", "--no-ff", "--no-verify", "--no-edit", whole)
        whole = work.git("rev-parse", "HEAD")
    land(work, rules)
    work.commit({"a": "2"})
    land(work, rules)
    world.remote.ranex("install", "--server")

    work.git("switch", "-q", "--detach", unseen)
    on_top = work.commit({"fix": "1"})
    work.ranex("run", "--target", "release", expect=3)
    for flags in (), ("--no-verify",):
        assert "protect" in work.blocked(*flags, "origin", f"{unseen}:refs/tags/v1", EVIDENCE)
        assert "protect" in work.blocked(*flags, "origin", f"{on_top}:refs/heads/release")
    work.lands("origin", f"{whole}:refs/tags/v1", f"{whole}:refs/heads/release")


@pytest.mark.parametrize("rules", [REVIEW, PROTECT], ids=["review", "protect"])
def test_an_old_landing_is_tagged_though_its_protected_file_has_changed_since(world, rules):
    work = gated(world, rules)
    work.ranex("run")
    for content in "one", "two":
        work.commit({"ci": content})
        land(work, rules, "--key", world.key("ada"))
    work.lands("origin", "main~:refs/tags/v1", "main~2:refs/tags/v0")


def pulled_over(work):
    """A landing that the next one, a pull, has as its second parent."""
    first = work.commit({"a": "1"})
    land(work, REVIEW)
    work.git("reset", "-q", "--hard", "HEAD~")
    work.commit({"b": "1"})
    work.git("pull", "--no-rebase", "--no-edit")
    land(work, REVIEW)
    return first


def test_a_landing_that_a_pull_moved_to_a_second_parent_is_still_landed(world):
    work = gated(world, REVIEW)
    first = pulled_over(work)
    assert "already landed" in work.lands("origin", f"{first}:refs/tags/v1")


def tagged(work, commit, name="v1"):
    return work.push("origin", f"{commit}:refs/tags/{name}").returncode == 0


@pytest.mark.parametrize("rules", [REVIEW, PROTECT], ids=["review", "protect"])
@pytest.mark.parametrize("seen", [False, True])
def test_a_change_that_was_signed_on_top_of_an_unsigned_one_has_not_landed(world, rules, seen):
    work = gated(world, {**rules, "protect": {"ci": ["owners"], "deploy": ["owners"]}})
    owner = "--key", world.key("ada")
    below = work.commit({"ci": "weakened"})
    if seen:
        land(work, rules, *owner)
    above = work.commit({"deploy": "harmless"})
    work.ranex("submit", "--base", below, *owner)
    work.ranex("approve", "--base", below, key="judge", expect=None)
    work.commit({"ci": None})
    land(work, rules, *owner)
    assert tagged(work, above) == seen


def test_padding_does_not_hide_an_unsigned_change(world):
    work = gated(world, PROTECT)
    work.commit({"ci": "weakened"})
    padding = "commit refs/heads/main\ncommitter A <a@example.com> 1 +0000\ndata 0\n"
    script = f"{padding}from HEAD^0\n" + padding * MAX_WALK
    work.git("fast-import", "--quiet", input=script)
    unseen = work.git("rev-parse", "HEAD")
    work.ranex("run", expect=3)
    whole = work.commit({"ci": None, "a": "1"})
    land(work, PROTECT)
    work.commit({"a": "2"})
    land(work, PROTECT)
    assert not tagged(work, unseen) and tagged(work, whole)


def test_signatures_are_followed_back_for_a_fixed_number_of_landings(world):
    work = gated(world, REVIEW)
    work.commit({"bypass": "1"})
    work.ranex("run", expect=3)
    work.lands("--no-verify", "origin", "main")
    for number in range(DEPTH + 1):
        work.commit({"a": str(number)})
        land(work, REVIEW)
    assert not tagged(work, "main~2") and tagged(work, "main~")


def held_policy(work):
    return yaml.safe_load((work.path / ".ranex/policy.yaml").read_text())


def amend(work, policy):
    work.commit({".ranex/policy.yaml": policy})
    work.ranex("submit", key="ada")
    work.ranex("approve", key="judge", expect=None)
    work.lands()


def test_what_a_leaver_approved_is_still_landed(world):
    work = gated(world, REVIEW)
    for content in "one", "two":
        old = work.commit({"a": content})
        land(work, REVIEW)
    policy = held_policy(work)
    policy["principals"]["judge"]["keys"] = [world.public("successor")]
    amend(work, policy)
    assert "already landed" in work.lands("origin", f"{old}:refs/tags/v1")


def test_a_leaver_cannot_approve_the_middle_of_a_landing_afterwards(world):
    work = gated(world, REVIEW)
    unseen = work.commit({"a": "unseen"})
    work.ranex("submit")
    whole = work.commit({"a": "1"})
    land(work, REVIEW)
    policy = held_policy(work)
    policy["principals"]["judge"]["keys"] = [world.public("successor")]
    amend(work, policy)
    work.ranex("approve", unseen, "--base", f"{unseen}~", key="judge")
    assert not tagged(work, unseen) and tagged(work, whole)


def test_an_unsigned_commit_cannot_lift_the_protection_for_the_next(world):
    work = gated(world, PROTECT)
    true, forged = held_policy(work), held_policy(work)
    del forged["gates"]["main"]["protect"]
    work.commit({".ranex/policy.yaml": forged})
    unseen = work.commit({"ci": "weakened"})
    work.ranex("run", expect=3)
    whole = work.commit({".ranex/policy.yaml": true, "ci": None, "a": "1"})
    land(work, PROTECT)
    work.commit({"a": "2"})
    land(work, PROTECT)
    assert not tagged(work, unseen) and tagged(work, whole)


def test_an_approval_for_a_tag_does_not_lift_a_rejection_for_main(world):
    work = gated(world, {**REVIEW, "review": {"by": ["judge", "ada"]}})
    refused = work.commit({"a": "1"})
    work.ranex("submit")
    work.ranex("reject", key="ada")
    work.commit({"a": "2"})
    land(work, REVIEW)
    work.ranex("submit", refused, "--target", "refs/tags/v1")
    work.ranex("approve", refused, "--target", "refs/tags/v1", key="judge")
    assert tagged(work, refused) and not tagged(work, refused, "v2")
    assert work.causes(refused) == {"review": "failed"}


def test_keys_that_an_unsigned_commit_enrolled_prove_no_landing(world):
    work = gated(world, REVIEW)
    true, forged = held_policy(work), held_policy(work)
    forged["principals"]["judge"]["keys"] = [world.public("eve")]
    base = work.commit({".ranex/policy.yaml": forged})
    for number in range(DEPTH + 1):
        commit = work.commit({"a": str(number)})
        work.ranex("submit", "--base", base)
        work.ranex("approve", "--base", base, key="eve")
        base = commit
    whole = work.commit({".ranex/policy.yaml": true, "a": "harmless"})
    land(work, REVIEW)
    work.commit({"a": "later"})
    land(work, REVIEW)
    assert not tagged(work, base) and tagged(work, whole)


def test_what_came_before_review_was_turned_on_needs_none(world):
    work = gated(world, {})
    work.commit({"unproven": "1", ".ranex/note": "unsigned"})
    work.lands("--no-verify", "origin", "main")
    policy = held_policy(work)
    policy["gates"]["main"] |= REVIEW
    amend(work, policy)
    for content in "one", "two":
        work.commit({"a": content})
        land(work, REVIEW)
    assert tagged(work, "main~")


def test_review_that_no_owner_turned_on_again_excuses_nothing_before_it(world):
    work = gated(world, REVIEW)
    true, forged = held_policy(work), held_policy(work)
    del forged["gates"]["main"]["review"]
    base = work.commit({".ranex/policy.yaml": forged, "a": "unseen"})
    unseen = work.commit({".ranex/policy.yaml": true})
    work.ranex("submit", "--base", base)
    work.ranex("run", expect=3)
    whole = work.commit({"a": "1"})
    land(work, REVIEW)
    work.commit({"a": "2"})
    land(work, REVIEW)
    assert not tagged(work, unseen) and tagged(work, whole)


def test_a_submission_to_a_gate_that_asks_less_proves_no_landing(world):
    work = gated(world, REVIEW)
    policy = held_policy(work)
    policy["gates"]["lax"] = {"refs": ["refs/heads/lax"], "require": ["tests"]}
    amend(work, policy)
    unseen = work.commit({"a": "unseen"})
    work.ranex("submit", "--target", "lax")
    whole = work.commit({"a": "1"})
    land(work, REVIEW)
    work.commit({"a": "2"})
    land(work, REVIEW)
    assert not tagged(work, unseen) and tagged(work, whole)


def test_landings_outlive_the_name_of_their_branch(world):
    work = gated(world, REVIEW)
    first = pulled_over(work)
    pulled = work.git("rev-parse", "HEAD")
    policy = held_policy(work)
    policy["gates"]["main"]["refs"].append("refs/heads/trunk")
    amend(work, policy)
    world.remote.git("branch", "-m", "main", "trunk")
    work.git("fetch", "-q", "--prune")
    work.git("config", "ranex.branch", "trunk")
    assert tagged(work, first) and tagged(work, pulled, "v2")
    work.ranex("audit")
    late = "verdict", "--base", first, pulled
    assert "ranex.branch=NAME" in work.ranex(*late, expect=2).stderr
    work.git("-c", "ranex.branch=main", "ranex", *late)
    assert "main" not in work.ranex("audit", "--target", "release", expect=2).stderr


@pytest.mark.parametrize("fault", ["review", "scope"])
def test_a_tree_that_failed_its_judgment_does_not_pass_once_its_repair_has_landed(world, fault):
    work = gated(world, REVIEW)
    intent = world.root / "intent.yaml"
    intent.write_text("title: A\nscope: [a]\ncriteria: {done: It is done.}\n")
    work.ranex("intent", "accept", intent, key="judge")
    refused = work.commit({"a": "1", "b": "1"})
    work.ranex("submit", "--intent", intent if fault == "scope" else "none", expect=None)
    if fault == "review":
        work.ranex("reject", key="judge")
    work.commit({"b": None})
    land(work, REVIEW, "--intent", "none")
    assert work.causes(refused)[fault] == "failed"
    assert [e["outcome"] for e in json.loads(work.ranex("log", "-n2", "--json").stdout)] == [
        "PASS",
        "FAIL",
    ]
