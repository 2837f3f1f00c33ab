"""What a judgment is tied to: tree or change, base, target and intent."""

from support.reviewing import (
    INTENT,
    advance_main,
    answer,
    causes,
    detail,
    policy,
    review,
    submit_intent,
    team,
    told,
)


def approved(world, **options):
    work = team(world, **options)
    work.ranex("submit")
    assert told(work, "approve", key="bob")["outcome"] == "PASS"
    return work


def test_a_repair_needs_its_own_approval_and_a_reword_does_not(world):
    work = approved(world)
    work.git("commit", "-q", "--amend", "-m", "Reworded")
    work.ranex("verdict")
    work.commit({"src/limit.py": "LIMIT = 6\n"}, "--amend")
    assert causes(told(work, "submit")) == {"review": "stale"}
    assert told(work, "approve", key="bob")["outcome"] == "PASS"


def test_an_edited_intent_needs_its_own_acceptance_and_review(world):
    work = team(world)
    submit_intent(work)
    assert review(work, answer())["outcome"] == "PASS"
    verdict = submit_intent(work, {**INTENT, "title": "Limit logins"})
    assert (causes(verdict), detail(verdict)["differs"]) == ({"review": "mismatched"}, ["intent"])
    assert [r["standing"] for r in verdict["reviews"]] == ["other_terms"]
    assert [r["signers"] for r in verdict["requirements"] if r["name"] == "review"] == [[]]
    assert review(work, answer())["outcome"] == "PASS"


def test_an_approved_tree_cannot_undo_what_landed_since(world):
    work = approved(world, hooks=True, binds="change")
    advance_main(work, {"fix.txt": "a security fix\n"})
    again = work.git("commit-tree", "-p", "main", "-m", "Again", "HEAD^{tree}")
    work.git("switch", "-qc", "again", again)
    assert work.causes() == {"review": "mismatched"}
    work.blocked()
    assert causes(told(work, "submit")) == {"review": "mismatched"}
    work.ranex("approve", key="bob")
    work.lands()


def test_an_approval_is_for_one_target(world):
    rules = policy(world)
    rules["gates"]["main"]["refs"].append("refs/heads/stable")
    work = approved(world, rules=rules)
    work.lands("origin", "main:stable")
    assert causes(told(work, "submit", "--target", "stable")) == {"review": "mismatched"}
    assert told(work, "approve", "--target", "stable", key="bob")["outcome"] == "PASS"
    work.ranex("verdict")


def test_by_default_a_rebase_needs_a_new_approval(world):
    work = approved(world)
    advance_main(work, {"other.txt": "other\n"})
    work.git("rebase", "-q", "main")
    assert causes(told(work, "submit")) == {"review": "stale"}
    assert told(work, "approve", key="bob")["outcome"] == "PASS"


def test_binding_the_change_carries_the_approval_but_no_claim(world):
    work = approved(world, hooks=True, binds="change")
    advance_main(work, {"other.txt": "other\n"})
    work.git("rebase", "-q", "main")
    assert work.causes() == {"tests": "stale"}
    assert told(work, "run", expect=0)["judged"]
    work.lands()


def test_nothing_carries_when_a_changed_path_differs(world):
    lines = [f"{n}\n" for n in range(20)]
    work = team(world, files={"list.txt": "".join(lines)}, binds="change")
    work.commit({"list.txt": "".join(["first\n", *lines])})
    work.ranex("submit")
    assert told(work, "approve", key="bob")["outcome"] == "PASS"
    (work.path / "src/limit.py").chmod(0o755)
    work.commit()
    assert causes(told(work, "submit")) == {"review": "stale"}
    assert told(work, "approve", key="bob")["outcome"] == "PASS"

    advance_main(work, {"list.txt": "".join([*lines, "last\n"])})
    work.git("rebase", "-q", "main")
    assert causes(told(work, "submit")) == {"review": "stale"}
    assert told(work, "approve", key="bob")["outcome"] == "PASS"


def test_a_rejection_carries_too(world):
    work = approved(world, binds="change")
    work.ranex("reject", key="eve")
    advance_main(work, {"other.txt": "other\n"})
    work.git("rebase", "-q", "main")
    assert causes(told(work, "submit")) == {"review": "failed"}
    assert told(work, "approve", key="eve")["outcome"] == "PASS"


def test_a_tag_needs_no_review_once_its_commit_has_landed(world):
    rules = policy(world)
    rules["gates"]["main"]["refs"].append("refs/tags/v*")
    work = approved(world, rules=rules, hooks=True)
    work.git("tag", "-am", "One", "v1")
    assert "review" in work.blocked("origin", "v1")
    work.lands()
    work.lands("origin", "v1")

    work.git("tag", "v0", "HEAD~")
    assert work.causes("v0", "--target", "v0").keys() == {"tests"}
    work.blocked("origin", "v0")
    work.ranex("run", "v0", "--target", "v0")
    work.lands("origin", "v0")
