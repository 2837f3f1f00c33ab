"""Landings that wait on the local main, and what the commands outside the hooks make of them."""

import json
import shlex

import pytest

from support.reviewing import INTENT, answer, policy, review, saved, submit_intent, team, told
from support.sharing import EVIDENCE


def merged(work, name):
    work.git("switch", "-qc", name, "main")
    work.commit({name: "1"}, message=name)
    work.ranex("submit")
    work.ranex("approve", key="bob")
    work.ranex("merge", name)
    work.git("switch", "-q", "main")


def outcomes(work, count):
    return [e["outcome"] for e in json.loads(work.ranex("log", f"-n{count}", "--json").stdout)]


def test_verdict_and_log_take_landings_one_by_one_as_the_push_does(world):
    work = team(world, hooks=True)
    for name in "ab":
        merged(work, name)
    verdict = work.verdict()
    assert (verdict["outcome"], outcomes(work, 2)) == ("PASS", ["PASS", "PASS"])
    work.lands()
    assert any(verdict["digest"] in line for line in work.note(ref="verdicts"))


def test_a_commit_under_a_landing_is_the_one_that_the_push_asks_about(world):
    work = team(world, hooks=True)
    merged(work, "a")
    direct = work.commit({"README": "Typed on main"})
    for name in "bc":
        merged(work, name)
    assert work.verdict()["next"][-1] == ["git", "ranex", "submit", direct]
    assert f"submit {direct}" in work.ranex("submit", expect=2).stderr
    for key in "dev", "bob":
        *_, line = (x for x in work.blocked().splitlines() if x.startswith("next: "))
        assert direct in line
        work.ranex(*shlex.split(line, comments=True)[3:], key=key)
    work.ranex("verdict")
    work.lands()


def test_run_follows_an_amendment_that_is_waiting_to_be_pushed(world):
    work = world.gated()
    relaxed = world.policy({"tests": {"run": "true"}})
    work.commit({".ranex/policy.yaml": relaxed})
    work.commit({"state.txt": "bad"})
    work.ranex("run", expect=1)
    work.blocked()
    work.ranex("submit", "HEAD~")
    work.ranex("run")
    work.lands()


def test_a_reviewer_elsewhere_is_told_the_base_that_only_the_author_has(world):
    work = team(world)
    merged(work, "a")
    work.git("switch", "-qc", "b")
    work.commit({"b": "1"})
    (step,) = told(work, "submit")["next"]
    work.git("push", "-q", "origin", "b", EVIDENCE)
    reviewer = world.clone("reviewer", key="bob")
    assert told(reviewer, *step[2:], expect=0)["outcome"] == "PASS"


def test_a_merge_tells_a_reviewer_elsewhere_what_it_merges_into(world):
    work = team(world)
    merged(work, "a")
    work.ranex("submit", "topic")
    (step,) = told(work, "merge", "topic", expect=3)["next"]
    work.git("push", "-q", "origin", "a", "topic", EVIDENCE)
    reviewer = world.clone("reviewer", key="bob")
    reviewer.ranex(*step[2:])
    for clone in reviewer, work:
        clone.ranex("sync")
    work.ranex("merge", "topic")


@pytest.mark.parametrize("pushed", [False, True])
def test_submitting_before_committing_undoes_no_landing_and_drops_no_intent(world, pushed):
    work = team(world, hooks=True)
    merged(work, "a")
    if pushed:
        work.lands()
    work.git("switch", "-qc", "b")
    intent = saved(world, "intent.json", INTENT)
    work.ranex("intent", "accept", intent, key="bob")
    for named in (), ("--intent", intent):
        assert "no commit that main lacks" in work.ranex("submit", *named, expect=2).stderr
    work.lands("origin", "main")
    work.commit({"outside": "the scope"})
    assert INTENT["title"] in work.ranex("submit", expect=1).stderr


def test_an_intent_that_another_worktree_took_is_not_offered_again(world):
    work = team(world)
    intent = saved(world, "intent.json", INTENT)
    work.ranex("intent", "accept", intent, key="bob")
    work.git("worktree", "add", "-q", "../agent", "-b", "agent")
    work.ranex("submit", "--intent", intent, cwd=world.root / "agent")
    work.git("switch", "-q", "main")
    work.commit({"README": "Mine"}, "--date=1700000000 +0000")
    assert INTENT["title"] not in work.ranex("submit").stderr


@pytest.mark.parametrize("landed", [False, True])
def test_a_branch_keeps_its_intent_through_a_rebase_and_squash_until_it_lands(world, landed):
    work = team(world, policy(world))
    submit_intent(work)
    if landed:
        review(work, answer())
        work.commit({"discarded": "1"})
        work.ranex("submit", expect=1)
        work.git("reset", "-q", "--hard", "HEAD~")
        work.ranex("merge", "topic")
    merged(work, "other")
    work.git("switch", "-q", "topic")
    work.git("rebase", "-q", "main")
    work.git("reset", "-q", "--soft", "main")
    work.commit({"outside": "the scope"}, "--date=1700000000 +0000", message="Squashed")
    assert told(work, "submit")["outcome"] == ("NOT_PROVEN" if landed else "FAIL")
