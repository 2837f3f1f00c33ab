import json
import shutil

import pytest

from support.sharing import audit, branch, land


@pytest.fixture
def work(world):
    work = world.repository()
    work.commit({"state.txt": "good"}, message="Before the gate")
    work.git("push", "-q", "-u", "origin", "main")
    work.ranex("install")
    land(work, {".ranex/policy.yaml": world.policy()}, "Add the gate")
    return work


def replay(clone, *args, expect=0):
    found = json.loads(clone.ranex("replay", "--json", *args, expect=expect).stdout)
    return [one["answer"] for one in found]


def rewrite_verdict(work, change):
    (verdict,) = map(json.loads, work.note(ref="verdicts"))
    change(verdict)
    work.set_note([json.dumps(verdict)], ref="verdicts")


def unspanned(work):
    return [one["commit"] for one in audit(work, expect=1)["unspanned"]]


def test_a_fresh_clone_with_no_key_replays_and_audits(world, work):
    work.commit({"a": "1"})
    work.blocked()
    work.commit({"a": "2"})
    work.commit({"a": "3"})
    work.blocked()
    work.ranex("run")
    work.lands()
    fresh = world.clone("fresh", hooks=False)
    shutil.rmtree(world.root / "keys")
    assert "git ranex sync" in fresh.ranex("replay", expect=2).stderr
    fresh.ranex("sync", "--fetch-only")
    assert replay(fresh) == ["same", "same"]
    assert "tests stale" in fresh.ranex("replay").stdout
    found = audit(fresh)
    assert [one["commits"] for one in found["landings"]] == [1, 3]


def test_audit_names_a_bypass_that_a_good_commit_followed(work):
    broken = work.commit({"state.txt": "bad"}, message="Sneak")
    work.lands("--no-verify", "origin", "main")
    land(work, {"state.txt": "good again"})
    assert unspanned(work) == [broken]
    assert f"unspanned  {broken[:7]}  Sneak" in work.ranex("audit", expect=1).stdout
    audit(work, f"{broken}..main")


@pytest.mark.parametrize("way", ["squash", "rebase"])
def test_a_forge_may_squash_or_rebase_if_the_tree_is_the_same(world, work, way):
    work.git("switch", "-q", "-c", "topic")
    work.commit({"a": "1"})
    work.commit({"a": "2"})
    work.ranex("run")
    work.ranex("verdict", "--record")
    work.ranex("sync")
    tip = "origin/main"
    for rev in ["topic~", "topic"][way == "squash" :]:
        tip = work.git("commit-tree", "-p", tip, "-m", "By the forge", f"{rev}^{{tree}}")
    work.git("push", "-q", "--no-verify", "origin", f"{tip}:main")
    fresh = world.clone("fresh")
    assert fresh.verdict()["outcome"] == "PASS"
    assert audit(fresh)["clean"]


def test_a_verdict_on_another_base_spans_nothing(work):
    branch(work, "topic", {"a": "1"})
    work.ranex("run", "topic")
    work.ranex("verdict", "topic", "--record")
    work.ranex("verdict", "topic", "--record")
    assert len(work.note("topic^{tree}", "verdicts")) == 1
    work.commit({"b": "2"})
    work.git("cherry-pick", "topic")
    work.lands("--no-verify", "origin", "main")
    work.ranex("run")
    work.ranex("verdict", "--record")
    assert len(unspanned(work)) == 2


def test_a_verdict_edited_into_a_pass_does_not_replay(work):
    work.commit({"state.txt": "bad"})
    work.ranex("run", expect=1)
    work.blocked()
    work.lands("--no-verify", "origin", "main")
    assert replay(work) == ["same"]
    rewrite_verdict(work, lambda verdict: verdict.update(outcome="PASS", causes=[]))
    assert replay(work, expect=1) == ["record_changed"]
    assert "no replay" in work.ranex("audit", expect=1).stdout


@pytest.mark.parametrize(
    "change",
    [
        lambda verdict: verdict["proof"].update(children=[]),
        lambda verdict: verdict.update(version=2),
        lambda verdict: verdict.update(lines={}),
        lambda verdict: verdict["question"].update(target="refs/heads/main", landed=True),
    ],
)
def test_any_edit_of_a_recorded_verdict_shows(work, change):
    land(work, {"a": "1"})
    rewrite_verdict(work, change)
    assert replay(work, expect=1) == ["record_changed"]
    assert not audit(work, expect=1)["clean"]


def test_a_record_that_was_taken_away_shows(work):
    work.set_note(["gone"])
    assert "is gone or altered" in work.ranex("replay", expect=1).stdout


def test_an_unknown_cause_is_unclassified_and_blocks(work):
    rewrite_verdict(work, lambda v: v.update(causes=[{"claim": "x", "cause": "new", "detail": {}}]))
    assert "NOT_PROVEN (x unclassified)" in work.ranex("show").stdout
    work.ranex("audit", expect=1)


def test_other_rules_show_as_a_changed_evaluator(work, tmp_path):
    import ranex_git

    package = tmp_path / "later" / "ranex_git"
    shutil.copytree(ranex_git.__path__[0], package)
    if not (package / "schemas").exists():  # a checkout keeps them beside the package
        shutil.copytree(f"{ranex_git.__path__[0]}/../schemas", package / "schemas")
    later = {"PYTHONPATH": str(package.parent)}
    rules = package / "kernel/rules.pl"
    rules.write_text(rules.read_text() + "% reworded\n")
    assert "evaluator changed: it now decides the same" in work.ranex("replay", env=later).stdout
    work.ranex("audit", env=later)
    rules.write_text(rules.read_text() + "needed(duty, luck).\n")
    assert "now decides NOT_PROVEN" in work.ranex("replay", env=later, expect=1).stdout
    work.ranex("audit", env=later, expect=1)


def test_a_later_failure_changes_no_replay_but_audit_shows_it(world):
    work = world.gated(world.policy({"tests": {"run": 'test "$LUCK" != bad', "env": ["LUCK"]}}))
    land(work, {"a": "1"})
    assert audit(work, "main~..main")["landings"][0]["since"] == []
    work.ranex("run", "--force", env={"LUCK": "bad"}, expect=1)
    assert replay(work) == ["same"]
    assert "today: tests contradicted" in work.ranex("audit", "main~..main").stdout


def test_a_verdict_under_a_policy_of_the_authors_liking_spans_nothing(world, work):
    start = work.git("rev-parse", "HEAD")
    weak = world.policy({"tests": {"run": "ls"}})
    own_base = branch(work, "weak", {".ranex/policy.yaml": weak})
    work.git("merge", "-q", "--ff-only", "weak")
    work.commit({"state.txt": "bad"})
    work.ranex("run", "--base", own_base)
    work.ranex("verdict", "--record", "--base", own_base)
    squashed = work.git("commit-tree", "-p", start, "-m", "Both", "HEAD^{tree}")
    work.lands("--no-verify", "origin", f"{squashed}:main")
    assert unspanned(work) == [squashed]


def test_a_second_bootstrap_does_not_hide_a_bypass(world, work):
    broken = work.commit({"state.txt": "bad"})
    good = work.commit({"state.txt": "good again"})
    work.lands("--no-verify", "origin", "main")
    work.git("init", "-q", "--bare", world.root / "empty.git")
    work.git("remote", "add", "empty", world.root / "empty.git")
    work.ranex("run")
    assert "bootstrap" in work.lands("empty", "main")
    assert unspanned(work) == [broken, good]
    audit(work, f"{broken}~..origin/main", expect=1)


def test_a_release_branch_is_audited_from_where_it_left(world):
    policy = world.policy()
    policy["gates"]["main"]["refs"].append("refs/heads/release")
    work = world.gated(policy)
    work.git("switch", "-q", "-c", "release")
    work.commit({"fix": "1"})
    work.ranex("run", "--target", "release")
    work.lands("origin", "release")
    assert audit(work, "--target", "release")["commits"] == 1
    work.commit({"fix": "2"})
    work.lands("--no-verify", "origin", "release")
    audit(work, "--target", "release", expect=1)
    work.git("switch", "-q", "main")
    land(work, {"a": "1"})
    work.ranex("merge", "release")
    work.lands()
    audit(work, "--target", "release", expect=1)


def test_log_gives_each_commit_its_verdict(work):
    work.commit({"state.txt": "bad"}, message="Break")
    work.ranex("run", expect=1)
    work.commit({"state.txt": "good"}, message="Revert")
    work.commit({"a": "1"}, message="Untried")
    entries = json.loads(work.ranex("log", "--json").stdout)
    assert [one["outcome"] for one in entries] == [
        "NOT_PROVEN",
        "PASS",
        "FAIL",
        "PASS",
        "NOT_PROVEN",
    ]
    for one in entries:
        assert {c["claim"]: c["cause"] for c in one["causes"]} == work.causes(one["commit"])
    assert work.ranex("log", "main~3..main~2").stdout.endswith(
        "FAIL        Break  (tests failed)\n"
    )
    assert len(work.ranex("log", "-n2").stdout.splitlines()) == 2


def test_a_revert_does_not_take_over_the_verdict_of_the_tree_that_it_brings_back(work):
    land(work, {"a": "1"})
    broken = work.commit({"state.txt": "bad"})
    work.lands("--no-verify", "origin", "main")
    work.git("revert", "--no-edit", "HEAD")
    work.lands()
    assert unspanned(work) == [broken]


def test_a_change_and_its_revert_in_one_push_are_one_landing(work):
    work.commit({"a": "1"})
    work.ranex("run")
    work.ranex("verdict", "--record")
    work.commit({"state.txt": "bad"})
    work.git("revert", "--no-edit", "HEAD")
    work.lands()
    audit(work)


def test_a_verdict_from_an_older_base_does_not_hide_a_bypass(work):
    start = work.git("rev-parse", "HEAD")
    broken = work.commit({"state.txt": "bad"})
    work.lands("--no-verify", "origin", "main")
    land(work, {"state.txt": "good again"})
    work.ranex("verdict", "--record", "--base", start)
    assert unspanned(work) == [broken]


def test_a_proven_landing_can_be_recorded_later(work):
    work.commit({"a": "1"})
    work.ranex("run")
    work.lands("--no-verify", "origin", "main")
    audit(work, expect=1)
    work.ranex("verdict", "--record", "--base", "main~", "main")
    audit(work)


@pytest.mark.parametrize("flags", [(), ("--no-verify",)])
def test_audit_follows_a_pull_to_what_a_teammate_pushed(world, work, flags):
    mate = world.clone("mate")
    theirs = mate.commit({"b": "1"})
    mate.ranex("run")
    mate.lands(*flags, "origin", "main")
    work.commit({"a": "1"})
    work.git("pull", "--no-rebase", "--no-edit")
    work.ranex("run")
    work.lands()
    found = audit(work, expect=len(flags))
    assert [one["commit"] for one in found["unspanned"]] == [theirs] * len(flags)


def test_a_change_that_was_rejected_and_then_forced_is_unspanned(world):
    work = world.gated(world.policy(signers=("ada", "judge"), review={"by": ["judge"]}))
    forced = work.commit({"a": "1"})
    work.ranex("submit")
    work.ranex("approve", key="judge")
    work.ranex("reject", key="judge")
    work.lands("--no-verify", "origin", "main")
    assert unspanned(work) == [forced]


def test_landings_still_count_after_the_policy_branch_is_renamed(world, work):
    policy = world.policy()
    policy["gates"]["main"]["refs"].append("refs/heads/trunk")
    work.commit({".ranex/policy.yaml": policy})
    work.ranex("submit")
    work.lands()
    land(work, {"a": "1"})
    world.remote.git("branch", "-m", "main", "trunk")
    assert len(audit(world.clone("later"))["landings"]) == 3


def test_a_stray_line_beside_a_good_verdict_fails_no_audit(work):
    work.set_note([*work.note(ref="verdicts"), "a remark"], ref="verdicts")
    audit(work)


def test_log_goes_on_past_a_damaged_note(work):
    land(work, {"a": "1"})
    blob = work.git("notes", "--ref=ranex/evidence", "list", "HEAD^{tree}")
    other = work.git("notes", "--ref=ranex/evidence", "list", "HEAD~^{tree}")
    objects = work.path / ".git/objects"
    (objects / blob[:2] / blob[2:]).unlink()
    shutil.copy(objects / other[:2] / other[2:], objects / blob[:2] / blob[2:])
    damaged, sound = json.loads(work.ranex("log", "-n2", "--json").stdout)
    assert "corrupt" in damaged["error"]
    assert sound["outcome"] == "PASS"
