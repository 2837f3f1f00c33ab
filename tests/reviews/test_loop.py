"""From submission to landing, and what a judgment can and cannot do."""

import json
import shutil

from support.reviewing import (
    INTENT,
    answer,
    causes,
    detail,
    program,
    review,
    saved,
    submit_intent,
    team,
    told,
)

STRICT = f"""
assert os.environ["MODEL_TOKEN"]
cleared = "clear" in pathlib.Path("src/limit.py").read_text()
print(json.dumps({answer()} if cleared else {answer(reset="FAIL")}))
"""


def on_record(work, commit):
    lines = map(json.loads, work.note(f"{commit}^{{tree}}", "verdicts"))
    return [line["outcome"] for line in sorted(lines, key=lambda line: line["time"])]


def test_rejection_repair_and_a_new_judgment_all_stay_on_record(world):
    work = team(world, hooks=True, intent="required")
    world.remote.ranex("install", "--server")
    work.git("config", "ranex.judge", program(world, STRICT))
    work.git("config", "ranex.judgeKey", world.key("bob"))
    work.git("config", "ranex.judgeEnv", "MODEL_TOKEN")
    token = {"MODEL_TOKEN": "secret-token"}
    first = work.git("rev-parse", "HEAD")
    submit_intent(work)

    verdict = told(work, "review", env=token)
    assert (verdict["outcome"], verdict["judged"]) == ("FAIL", True)
    assert (detail(verdict)["criteria"], verdict["next"]) == (["reset"], [])
    assert on_record(work, first) == ["FAIL"]

    second = work.commit({"src/limit.py": "LIMIT = 5\nclear()\n"}, message="Clear the counter")
    verdict = told(work, "submit")
    assert (verdict["outcome"], causes(verdict)) == ("NOT_PROVEN", {"review": "stale"})
    assert verdict["next"] == [["git", "ranex", "review", second]]
    assert list(told(work, "review", "--packet")["earlier_rejection"]["failed"]) == ["reset"]
    work.blocked()
    work.blocked("--no-verify", "origin", "HEAD:main")

    assert told(work, "review", env=token)["outcome"] == "PASS"
    work.lands()
    assert on_record(work, first) == ["FAIL"]
    assert on_record(work, second) == ["NOT_PROVEN", "PASS"]
    work.ranex("replay", first)
    work.ranex("replay", second)


def test_a_verdict_needs_no_judge_and_no_credential(world):
    work = team(world)
    submit_intent(work)
    work.git("config", "ranex.judgeEnv", "MODEL_TOKEN")
    asking = ("review", "--judge", program(world, STRICT))
    rejected = told(work, *asking, key="bob", env={"MODEL_TOKEN": "secret-token"})
    work.commit({"src/limit.py": "clear()\n"})
    work.ranex("submit")
    approved = told(work, *asking, key="bob", env={"MODEL_TOKEN": "secret-token"})
    assert (rejected["outcome"], approved["outcome"]) == ("FAIL", "PASS")
    work.lands("origin", "topic")
    work.ranex("sync")

    other = world.clone("other", hooks=False)
    shutil.rmtree(world.root / "keys")
    (world.root / "judge.py").unlink()
    other.ranex("sync")
    for clone in work, other:
        assert clone.verdict("origin/topic~")["digest"] == rejected["digest"]
        assert clone.verdict("origin/topic")["digest"] == approved["digest"]


def test_approve_and_reject_record_the_verdict_and_replace_each_other(world):
    work = team(world)
    work.ranex("submit")
    work.ranex("approve", key="bob")
    assert detail(told(work, "reject", "-m", "Too low", key="bob"))["comments"] == ["Too low"]
    verdict = told(work, "approve", key="bob")
    assert sorted(r["standing"] for r in verdict["reviews"]) == ["approval", "replaced", "replaced"]
    assert on_record(work, "HEAD") == ["PASS", "FAIL", "PASS"]


def test_a_rejection_is_neither_outvoted_nor_shed_with_its_intent(world):
    work = team(world)
    submit_intent(work)
    review(work, answer(reset="FAIL"))
    assert causes(review(work, answer(), key="eve")) == {"review": "failed"}
    easier = {**INTENT, "criteria": {"lockout": "It compiles."}}
    assert causes(submit_intent(work, easier)) == {"review": "failed"}
    assert causes(review(work, answer(["lockout"]), key="eve")) == {"review": "failed"}
    assert causes(told(work, "submit", "--intent", "none")) == {"review": "failed"}
    work.git("commit", "-q", "--amend", "-m", "Reworded")
    assert work.causes() == {"review": "failed"}
    assert told(work, "approve", key="bob")["outcome"] == "PASS"


def test_a_rejection_by_someone_who_is_no_judge_is_not_shown_as_one(world):
    work = team(world)
    work.ranex("submit")
    verdict = told(work, "reject", key="ada", expect=3)
    assert [r["standing"] for r in verdict["reviews"]] == ["other_terms"]
    assert told(work, "reject", key="bob", expect=0)["outcome"] == "FAIL"


def test_an_approval_never_stands_in_for_a_check(world):
    tool = saved(world, "tool.sh", "grep -q good state.txt\n")
    work = team(world, claims={"tests": {"run": [str(tool)]}})
    work.ranex("submit")  # the tool is not executable, so the check cannot run
    assert causes(told(work, "approve", key="bob")) == {"tests": "absent"}
    tool.write_text("#!/bin/sh\ngrep -q good state.txt\n")
    tool.chmod(0o755)
    work.ranex("run")

    work.commit({"state.txt": "bad\n"})
    work.ranex("submit", expect=1)
    verdict = told(work, "approve", key="bob")
    assert (verdict["outcome"], causes(verdict)) == ("FAIL", {"tests": "failed"})


def test_an_approval_needs_a_submission(world):
    work = team(world)
    work.ranex("run", expect=3)
    done = work.ranex("approve", key="bob")
    assert "no submission" in done.stderr
    assert detail(work.verdict())["missing"] == "submission"
    assert told(work, "submit")["outcome"] == "PASS"


def test_a_gate_without_review_is_not_judged(world):
    work = team(world, world.policy(signers=("ada", "dev")))
    work.ranex("submit")
    verdict = told(work, "approve", key="ada")
    assert (verdict["outcome"], verdict["judged"]) == ("PASS", False)


def test_submit_says_that_uncommitted_work_is_left_out_and_warns_of_a_stranger_once(world):
    work = team(world)
    assert work.ranex("submit", key="stranger", expect=3).stderr.count("not in the policy") == 1
    assert "uncommitted" not in work.ranex("submit").stderr
    work.write({"forgotten.py": ""})
    assert "uncommitted changes" in work.ranex("submit").stderr
