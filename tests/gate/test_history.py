"""Gated refs only move forward, and gated tags not at all, unless an owner excuses the update."""

from support.gating import BAD, at, follow, no_verdict, proven

ASIDE = "to set it aside: "
REFS = ["refs/heads/main", "refs/heads/stable", "refs/tags/v*"]


def test_a_forced_push_needs_an_owners_excuse_for_that_update(world):
    clone = world.gated(world.policy(signers=("ada", "bob")))
    proven(clone)
    clone.lands()
    rewritten = clone.commit({}, "--amend", message="Rewritten")
    said = clone.blocked("--force", "origin", "main")
    assert "rewinds refs/heads/main" in said
    assert "only an owner" in follow(clone, said, ASIDE, key="bob", expect=2).stderr
    follow(clone, said, ASIDE)
    clone.commit({}, "--amend", message="Rewritten again")
    assert "history" in clone.blocked("--force", "origin", "main")
    clone.lands("origin", f"+{rewritten}:refs/heads/main")
    assert at(clone) == rewritten


def test_an_excused_rewrite_still_needs_its_claims(world):
    clone = world.gated()
    proven(clone)
    clone.lands()
    clone.commit({"state.txt": "good, rewritten\n"}, "--amend")
    clone.ranex("excuse", "history", "--reason", "A password leaked")
    follow(clone, clone.blocked("--force", "origin", "main"))
    assert "A password leaked" in clone.lands("--force", "origin", "main")


def test_a_rewind_to_an_earlier_commit(world):
    clone = world.gated()
    clone.ranex("run")
    proven(clone)
    clone.lands()
    assert "nothing to excuse" in no_verdict(clone, "excuse", "history", "--reason", "None")
    follow(clone, clone.blocked("origin", "+HEAD~1:main"), ASIDE)
    clone.lands("origin", "+HEAD~1:main")


def test_deleting_a_branch(world):
    clone = world.gated(world.policy(refs=REFS))
    proven(clone)
    clone.lands("origin", "main", "main:stable", "main:topic")
    clone.lands("origin", ":topic")
    assert "deletes refs/heads/main" in clone.blocked("origin", ":main")
    follow(clone, clone.blocked("origin", ":stable"), ASIDE)
    clone.blocked("origin", ":main")
    clone.lands("origin", ":stable")
    assert not at(clone, "refs/heads/stable")


def test_a_gated_tag_is_peeled_and_judged(world):
    clone = world.gated(world.policy(refs=REFS))
    clone.git("tag", "-am", "Release", "v1")
    follow(clone, clone.blocked("origin", "v1"))
    clone.lands("origin", "v1")
    clone.commit(BAD)
    clone.ranex("run", expect=1)
    clone.git("tag", "-am", "Release", "v2")
    clone.git("tag", "v3", "HEAD^{tree}")
    assert "FAIL" in clone.blocked("origin", "v2")
    assert "not a commit" in clone.blocked("origin", "v3")
    clone.lands("origin", "v2:refs/tags/ungated")


def test_moving_or_deleting_a_gated_tag(world):
    clone = world.gated(world.policy(refs=REFS))
    proven(clone)
    clone.git("tag", "-am", "Release", "v1")
    clone.lands("origin", "main", "v1")
    proven(clone, {"more": ""})
    clone.git("tag", "-fam", "Release", "v1")
    said = clone.blocked("origin", "+v1")
    assert "moves refs/tags/v1" in said
    follow(clone, said, ASIDE)
    clone.lands("origin", "+v1")
    follow(clone, clone.blocked("origin", ":v1"), ASIDE)
    clone.lands("origin", ":v1")


def test_a_push_with_nothing_to_send_is_allowed(world):
    clone = world.gated()
    assert "up-to-date" in clone.lands()
    assert clone.ranex("hook", "pre-push", "origin", "url").stderr == ""
    assert "not as git writes it" in no_verdict(clone, "hook", "pre-push", "origin", input="junk\n")
