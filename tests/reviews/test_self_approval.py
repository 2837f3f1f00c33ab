"""Nobody approves their own work, and a quorum counts principals."""

import pytest

from support.reviewing import causes, detail, policy, team, told


def refused(verdict):
    return (verdict["outcome"], verdict["self_approval"], list(causes(verdict)))


SELF_APPROVED = ("NOT_PROVEN", True, ["review"])


@pytest.mark.parametrize("key", ["dev", "laptop"])
def test_the_submitter_cannot_approve_with_any_key(world, key):
    rules = policy(world, by=["dev", "bob"])
    rules["principals"]["dev"] = {"keys": [world.public("dev"), world.public("laptop")]}
    work = team(world, rules, hooks=True)
    work.ranex("submit")
    verdict = told(work, "approve", key=key, expect=3)
    assert refused(verdict) == SELF_APPROVED
    assert not verdict["judged"]
    work.blocked()

    verdict = told(work, "approve", key="bob", expect=0)
    assert (verdict["outcome"], verdict["self_approval"], verdict["judged"]) == ("PASS", True, True)
    work.lands()


def test_an_approval_with_the_default_key_that_does_not_count_says_whose_key_it_was(world):
    work = team(world)
    work.ranex("submit")
    assert "signed as dev" in work.ranex("approve", expect=3).stderr
    assert "signed as" not in work.ranex("approve", key="bob").stderr


def test_an_author_who_is_no_reviewer_is_marked_too(world):
    work = team(world)
    work.ranex("submit")
    verdict = told(work, "approve", expect=3)
    assert refused(verdict) == SELF_APPROVED
    assert causes(verdict) == {"review": "refused"}
    assert told(work, "approve", key="bob")["outcome"] == "PASS"


@pytest.mark.parametrize(
    "flags",
    [("--trailer", "Co-authored-by: Bob <BOB@example.com>"), ("--author", "B <bob@example.com>")],
    ids=["co-author", "author"],
)
def test_an_author_of_any_commit_cannot_approve(world, flags):
    work = team(world)
    work.commit({"src/more.py": "1\n"}, *flags)
    work.commit({"src/more.py": "2\n"})
    assert told(work, "submit")["steps"][0]["by"] == ["eve"]
    assert refused(told(work, "approve", key="bob")) == SELF_APPROVED
    assert told(work, "approve", key="eve")["outcome"] == "PASS"


def test_evidence_from_ci_does_not_free_the_author_to_approve(world):
    work = team(world, by=["dev", "bob"])
    work.ranex("run", key="ci", expect=3)
    work.ranex("submit", key="ci")
    assert refused(told(work, "approve")) == SELF_APPROVED
    assert told(work, "approve", key="bob")["outcome"] == "PASS"


def test_the_only_producer_of_evidence_cannot_approve_but_one_who_reran_it_can(world):
    work = team(world)
    work.ranex("run", key="bob", expect=3)
    work.ranex("submit")
    assert refused(told(work, "approve", key="bob")) == SELF_APPROVED
    verdict = told(work, "run", "--force")
    assert (verdict["outcome"], verdict["self_approval"]) == ("PASS", False)


def test_a_review_from_the_authors_context_is_void(world):
    work = team(world)
    work.ranex("submit", "--context", "chat-1")
    assert refused(told(work, "approve", key="bob", env={"RANEX_CONTEXT": "chat-1"})) == (
        SELF_APPROVED
    )
    work.ranex("submit", "--context", "chat-2")
    assert refused(told(work, "approve", "--context", "chat-1", key="bob")) == SELF_APPROVED
    assert told(work, "approve", "--context", "chat-3", key="bob")["outcome"] == "PASS"


def test_one_reviewer_is_one_vote_with_any_number_of_keys(world):
    rules = policy(world, count=2)
    rules["principals"]["bob"]["keys"].append(world.public("laptop"))
    work = team(world, rules)
    work.ranex("submit")
    work.lands("origin", "topic", "refs/notes/ranex/evidence")
    work.ranex("approve", key="bob")

    laptop = world.clone("laptop", key="laptop", hooks=False)
    laptop.ranex("sync")
    laptop.ranex("approve", "origin/topic")
    laptop.ranex("sync")
    work.ranex("sync")
    verdict = work.verdict()
    assert [review["standing"] for review in verdict["reviews"]] == ["approval", "approval"]
    assert (verdict["outcome"], detail(verdict)["approvals"]) == ("NOT_PROVEN", 1)
    assert told(work, "approve", key="eve")["outcome"] == "PASS"
