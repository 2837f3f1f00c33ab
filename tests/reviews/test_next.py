"""A script that only runs the commands in `next` gets to PASS."""

import pytest

from support.reviewing import (
    INTENT,
    advance_main,
    causes,
    policy,
    program,
    saved,
    team,
    told,
)

AGREEABLE = """
names = (packet["intent"] or {}).get("criteria", {})
grades = [{"id": name, "result": "PASS", "evidence": ["claim:tests"]} for name in names]
print(json.dumps({"packet": packet["packet"], "criteria": grades, "checked": packet["changed"]}))
"""


def follow(work, *subject, start=None):
    """Run all of `next`, again and again. Returns each command's name and signer."""
    done = []
    verdict = work.verdict(*subject)
    assert start in (None, causes(verdict).get("review"))
    while verdict["outcome"] != "PASS":
        steps = [step for step in verdict["steps"] if not step["waives"]]
        assert [step["argv"] for step in steps] == verdict["next"]
        assert steps and len(done) < 10, (done, verdict["causes"])
        for step in steps:
            signer = "dev" if "dev" in step["by"] or not step["by"] else step["by"][0]
            argv = [work.world.root / "intent.json" if w == "FILE" else w for w in step["argv"]]
            assert work.call(*argv, key=signer).returncode != 2, argv
            done.append(f"{argv[2]} {signer}")
        verdict = work.verdict(*subject)
    return done


def with_judge(work):
    work.git("config", "ranex.judge", program(work.world, AGREEABLE))
    saved(work.world, "intent.json", INTENT)


@pytest.mark.parametrize("intent", ["optional", "required"])
def test_from_absent_stale_and_mismatched(world, intent):
    work = team(world, intent=intent, hooks=True)
    judgment = "review bob" if intent == "required" else "approve bob"
    if intent == "required":
        with_judge(work)
    acceptance = ["intent bob"] * (intent == "required")
    assert follow(work, start="absent") == ["run dev", "submit dev", *acceptance, judgment]

    work.commit({"src/limit.py": "LIMIT = 6\n"}, "--amend", message="Limit logins")
    assert follow(work, start="stale") == ["run dev", "submit dev", judgment]

    advance_main(work, {"src/gone.py": "1\n"})
    work.git("merge", "-q", "-s", "ours", "main")
    assert follow(work, start="mismatched") == ["submit dev", judgment]
    work.lands()


def test_from_a_redefined_claim(world):
    work = team(world)
    follow(work)
    advance_main(work, {".ranex/policy.yaml": policy(world, claims={"tests": {"run": "true"}})})
    assert work.causes() == {"tests": "mismatched"}
    assert follow(work) == ["run dev"]


def test_a_quorum_for_a_revision_that_is_not_head(world):
    work = team(world, count=2, intent="required")
    with_judge(work)
    work.git("switch", "-q", "main")
    assert follow(work, "topic")[-2:] == ["review bob", "review eve"]


def test_the_merged_tree(world):
    work = team(world)
    advance_main(work, {"other.txt": "other\n"})
    assert follow(work, "--merged") == ["run dev", "submit dev", "approve bob"]


def test_a_guardian_who_is_the_only_reviewer_is_not_sent_to_submit(world):
    work = team(world, by=["ada"], protect={"src": ["ada"]})
    assert follow(work) == ["run dev", "submit dev", "approve ada"]


def test_each_guardian_is_asked(world):
    work = team(world, protect={"src": ["ada"], "docs": ["ci"], "**/*.md": ["dev"]})
    work.commit({"docs/a.md": "1\n"})
    assert sorted(follow(work)[2:]) == ["approve ada", "approve bob", "approve ci"]


def test_a_guardian_who_wrote_part_of_the_change_submits_it(world):
    work = team(world, protect={"src": ["ada"]})
    work.commit({"src/more.py": "1\n"}, "--author", "Ada <ada@example.com>")
    work.ranex("submit")
    assert sorted(follow(work)) == ["approve bob", "submit ada"]


def test_protect_without_review(world):
    work = team(world, world.policy(signers=("ada", "dev"), protect={"src": ["owners"]}))
    assert follow(work) == ["run dev", "submit ada"]


def test_a_reviewer_who_alone_ran_a_check_is_freed_by_another_run(world):
    work = team(world, by=["bob"])
    work.ranex("run", key="bob", expect=3)
    assert follow(work) == ["submit dev", "run dev", "approve bob"]


def test_nobody_is_sent_to_approve_their_own_work(world):
    work = team(world, by=["bob"])
    assert told(work, "submit", key="bob")["next"] == []
    work.commit({"src/more.py": "1\n"})
    assert follow(work)[-1] == "approve bob"


def test_nobody_is_sent_to_submit_or_judge_what_has_failed(world):
    work = team(world, intent="required", protect={"src": ["ada"]})
    work.commit({"state.txt": "bad\n"})
    logs = [["git", "ranex", "show", "--logs"]]
    assert told(work, "run")["next"] == logs
    intent = saved(world, "intent.json", {"title": "Anything"})
    assert told(work, "submit", "--intent", intent)["next"] == logs
    work.commit({"state.txt": "good\n"}, message="Repair")
    assert "intent bob" in follow(work)


def test_an_own_excuse_leads_to_a_run_and_then_a_judge(world):
    switch = world.root / "service-is-up"
    work = team(world, claims={"tests": {"run": ["test", "-e", str(switch)]}})
    work.ranex("submit", key="ada", expect=1)
    work.ranex("excuse", "tests", "--reason", "Down", key="ada")
    verdict = told(work, "run", "--force")  # a second failure, which nothing excuses
    assert verdict["next"] == [["git", "ranex", "show", "--logs"]]
    work.ranex("excuse", "tests", "--reason", "Still down", key="ada")
    switch.touch()
    assert follow(work) == ["run dev", "approve bob"]
