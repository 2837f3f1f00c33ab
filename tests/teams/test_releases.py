"""Tags and release branches take from main only what landed there as a whole."""

import pytest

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


def test_a_landing_that_a_pull_moved_to_a_second_parent_is_still_landed(world):
    work = gated(world, REVIEW)
    first = work.commit({"a": "1"})
    land(work, REVIEW)
    work.git("reset", "-q", "--hard", "HEAD~")
    work.commit({"b": "1"})
    work.git("pull", "--no-rebase", "--no-edit")
    land(work, REVIEW)
    assert "already landed" in work.lands("origin", f"{first}:refs/tags/v1")
