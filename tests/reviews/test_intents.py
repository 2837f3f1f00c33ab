"""Accepting intents, their scope, and which one a submission takes."""

import json

from support.reviewing import (
    INTENT,
    advance_main,
    answer,
    causes,
    detail,
    review,
    saved,
    submit_intent,
    team,
    told,
)

PLAIN = """\
title: Rate-limit logins
scope: [src]
criteria:
  lockout: The sixth failure is refused.
  reset: A login clears it.
"""
FOLDED = """\
---
# Why we do this
criteria:
  lockout: >
    The sixth failure
    is refused.
  reset: |
    A login clears it.
description: ""
scope:
  - "src"
title: 'Rate-limit logins '
"""


def titles(verdict):
    return [intent["title"] for intent in verdict["intents"]]


def accept(work, content, key="bob"):
    path = saved(work.world, "intent.yaml", content)
    return told(work, "intent", "accept", path, key=key)["intent"]


def test_an_intent_has_one_id_however_it_was_saved(world):
    work = team(world)
    forms = [PLAIN, FOLDED, INTENT, PLAIN.replace("\n", "\r\n").encode("utf-8-sig")]
    ids = {accept(work, form) for form in [*forms, PLAIN.encode("utf-16")]}
    assert len(ids) == 1
    assert accept(work, "title: caf\u00e9") == accept(work, "title: cafe\u0301")
    assert accept(work, PLAIN.replace("sixth", "seventh")) not in ids


def test_only_a_reviewer_accepts_an_intent_and_it_must_be_accepted(world):
    work = team(world, intent="required")
    assert detail(told(work, "submit"))["missing"] == "intent"
    assert told(work, "approve", key="bob")["outcome"] == "NOT_PROVEN"
    path = saved(world, "intent.yaml", PLAIN)
    for key in "dev", "ada":
        assert "review.by" in work.ranex("intent", "accept", path, key=key, expect=2).stderr
    work.ranex("submit", "--intent", path)
    waiting = detail(review(work, answer()))
    assert waiting["missing"] == "acceptance"
    assert INTENT["title"] in work.ranex("intent", "accept", waiting["intent"], key="eve").stdout
    work.ranex("verdict")


def test_a_bad_intent_is_named_before_anything_runs(world):
    work = team(world)
    path = saved(world, "intent.yaml", PLAIN.replace("criteria", "critera"))
    assert "intent.yaml:3" in work.ranex("submit", "--intent", path, expect=2).stderr
    assert "cannot read" in work.ranex("submit", "--intent", "gone.yaml", expect=2).stderr
    assert "sync" in work.ranex("submit", "--intent", "0" * 40, expect=2).stderr
    assert work.note() == []
    work.ranex("submit", "--intent", saved(world, "intent.yaml", PLAIN))


def test_a_change_outside_the_scope_fails_whatever_the_judge_says(world):
    work = team(world, files={"README": "Read me\n"})
    work.git("mv", "README", "src/README")
    work.commit()
    verdict = submit_intent(work)
    assert (detail(verdict, "scope")["paths"], verdict["next"]) == (["README"], [])
    assert causes(review(work, {**answer(), "checked": ["**"]})) == {"scope": "failed"}
    work.commit({"README": "Read me\n"}, message="Put it back")
    work.ranex("submit")
    assert review(work, answer())["outcome"] == "PASS"


def test_a_change_keeps_its_intent_through_repairs_and_other_work(world):
    work = team(world)
    submit_intent(work)
    kept = [INTENT["title"]]
    assert INTENT["title"] in work.ranex("submit").stderr

    work.git("switch", "-qc", "unrelated", "main")
    work.commit({"src/limit.py": "typo\n"}, message="Fix a typo")
    assert titles(told(work, "submit")) == []

    work.git("switch", "-q", "topic")
    work.commit({"src/limit.py": "LIMIT = 6\n"}, "--amend", message="Reworded and repaired")
    assert titles(told(work, "submit")) == kept
    advance_main(work, {"other.txt": "other\n"})
    work.git("rebase", "-q", "main")
    assert titles(told(work, "submit")) == kept

    work.lands("origin", "topic")
    work.ranex("sync")
    other = world.clone("other", "-b", "topic", key="dev", hooks=False)
    other.git("config", "ranex.branch", "main")
    other.ranex("sync")
    other.commit({"outside.txt": "1\n"}, message="Stray")
    assert causes(told(other, "submit"))["scope"] == "failed"


def test_dropping_the_intent_lasts(world):
    work = team(world)
    submit_intent(work)
    assert titles(told(work, "submit", "--intent", "none")) == []
    work.commit({"outside.txt": "1\n"})
    assert titles(told(work, "submit")) == []


def test_an_accepted_intent_serves_one_change_and_is_never_guessed(world):
    work = team(world, intent="required")
    accept(work, PLAIN)
    assert titles(told(work, "submit")) == [INTENT["title"]]
    assert review(work, answer())["outcome"] == "PASS"
    work.lands()

    work.commit({"src/next.py": "1\n"}, message="The next change")
    assert work.verdict()["next"][-1] == ["git", "ranex", "submit", "--intent", "FILE"]
    accept(work, {"title": "One task"})
    accept(work, {"title": "Another task"})
    assert titles(told(work, "submit")) == []


def test_a_tree_submitted_twice_at_once_needs_both_judgments(world):
    work = team(world)
    work.lands("origin", "topic")
    other = world.clone("other", key="ci", hooks=False)
    other.ranex("submit", "origin/topic")
    other.ranex("sync")
    submit_intent(work)
    work.ranex("sync")
    assert "--intent" in work.ranex("approve", key="bob", expect=2).stderr
    verdict = told(work, "approve", "--intent", "none", key="bob")
    (step,) = verdict["next"]
    packet = json.loads(work.ranex(*step[2:], "--packet").stdout)
    signed = told(work, *packet["sign"][2:], "-", key="bob", input=json.dumps(answer()))
    assert signed["outcome"] == "PASS"
    assert told(work, "reject", key="eve")["outcome"] == "FAIL"


def test_an_intent_that_was_just_accepted_applies_even_where_it_is_optional(world):
    work = team(world)
    accept(work, PLAIN)
    assert titles(told(work, "submit")) == [INTENT["title"]]
