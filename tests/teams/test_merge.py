import json
import shlex

import pytest

from support.sharing import all_succeed, audit, branch, start
from support.world import Clone

NOT_BOTH = {"tests": {"run": "! test -f left -a -f right"}}


@pytest.fixture
def work(world):
    """`left` is on main; `right` passes alone but not with it; `fine` goes with either."""
    work = world.gated(world.policy(NOT_BOTH))
    for name in "left", "right", "fine":
        branch(work, name, {name: name})
        work.ranex("run", name)
    work.ranex("merge", "left")
    return work


def follow_next(work, printed):
    (command,) = [line[6:] for line in printed.splitlines() if line.startswith("next: ")]
    return work.call(*shlex.split(command))


@pytest.mark.parametrize(("name", "code"), [("right", 1), ("fine", 0)])
def test_a_merge_of_two_passing_branches_is_judged_as_its_own_tree(work, name, code):
    before = work.git("rev-parse", "main")
    vetoed = work.call("git", "merge", "--no-edit", name)
    assert vetoed.returncode
    assert work.call("git", "commit", "--no-edit").returncode
    assert follow_next(work, vetoed.stderr).returncode == code
    assert work.call("git", "commit", "--no-edit").returncode == code
    assert (work.git("rev-parse", "main") == before) == bool(code)


@pytest.mark.parametrize(("name", "code"), [("right", 1), ("fine", 0)])
def test_a_squash_is_judged_when_it_is_committed(work, name, code):
    work.git("merge", "--squash", name)
    work.ranex("run", name, "--merged", expect=code)
    assert work.call("git", "commit", "--no-edit").returncode == code


def test_a_proven_merge_needs_no_second_step(work):
    assert work.verdict("fine")["subject"]["behind"]
    work.ranex("run", "fine", "--merged")
    work.git("merge", "--no-edit", "fine")
    work.lands()


def test_install_run_makes_the_merge_hook_run_the_checks(work):
    work.ranex("install", "--run")
    work.git("merge", "--no-edit", "fine")
    assert "FAIL" in work.call("git", "merge", "--no-edit", "right").stderr


def test_merges_into_other_branches_and_pulls_are_left_to_the_push(world, work):
    work.git("switch", "-q", "right")
    work.git("merge", "--no-edit", "left")
    work.git("switch", "-q", "main")
    work.git("push", "-q", "--no-verify", "origin", "fine:main")
    work.git("pull", "--no-rebase", "--no-edit")
    work.blocked()


@pytest.mark.parametrize("flags", [(), ("--squash",)])
def test_merge_moves_the_target_only_on_pass(work, flags):
    before = work.git("rev-parse", "main")
    work.ranex("merge", "right", *flags, expect=1)
    assert work.git("rev-parse", "main") == before
    work.ranex("merge", "fine", *flags)
    assert work.git("rev-parse", "main^") == before
    assert len(work.git("log", "-1", "--format=%P").split()) == 2 - len(flags)
    assert (work.path / "fine").exists()
    assert "nothing to merge" in work.ranex("merge", "fine", *flags).stderr


def test_a_conflict_is_named_and_moves_nothing(work):
    branch(work, "clash", {"left": "other"}, "main~")
    assert "conflicts with" in work.ranex("merge", "clash", expect=2).stderr
    assert work.git("rev-parse", "main") == work.git("rev-parse", "left")


def test_the_worktree_that_has_main_moves_with_it_and_keeps_its_edits(world, work):
    work.git("worktree", "add", "-q", world.root / "agent", "fine")
    agent = Clone(world, world.root / "agent")
    work.write({"state.txt": "unsaved", "staged": "too", "fine": "in the way"})
    work.git("add", "staged")
    assert "nothing was changed" in agent.ranex("merge", "fine", expect=2).stderr
    assert (work.path / "fine").read_text() == "in the way"
    work.write({"fine": None})
    agent.ranex("merge", "fine")
    assert (work.path / "fine").read_text() == "fine"
    assert work.call("git", "status", "--short").stdout == "A  staged\n M state.txt\n"


def test_a_target_that_is_not_checked_out_moves_too(work):
    work.git("switch", "-q", "fine")
    work.ranex("merge", "fine")
    assert work.git("rev-parse", "main^2") == work.git("rev-parse", "fine")


def test_a_target_that_moved_meanwhile_is_left_alone(world, tmp_path):
    signal = tmp_path / "signal"
    check = f"touch {signal}; while test -f {signal}; do sleep 0.05; done"
    work = world.gated(world.policy({"tests": {"run": check}}))
    branch(work, "topic", {"a": "1"})
    merging = start(work, "git", "ranex", "merge", "topic")
    while not signal.exists():
        assert merging.poll() is None
    moved = work.commit({"b": "2"})
    signal.unlink()
    assert "moved while" in merging.communicate()[0]
    assert work.git("rev-parse", "main") == moved


def test_six_callers_at_once_all_land_in_turn(world):
    work = world.gated()
    agents = []
    for number in range(6):
        work.git("worktree", "add", "-q", "-b", f"agent{number}", world.root / f"agent{number}")
        agents.append(Clone(world, world.root / f"agent{number}"))
        agents[-1].commit({f"file{number}": "work"})
    work.write({"state.txt": "unsaved"})
    all_succeed(start(agent, "git", "ranex", "merge", agent.path.name) for agent in agents)
    assert len(list(work.path.glob("file*"))) == 6
    assert (work.path / "state.txt").read_text() == "unsaved"
    assert len(audit(work, "origin/main..main")["landings"]) == 6


def reviewed(world):
    work = world.gated(world.policy(signers=("ada", "agent", "judge"), review={"by": ["judge"]}))
    work.git("config", "ranex.key", world.key("agent"))
    for name in "one", "two", "three":
        branch(work, name, {name: name})
    return work


APPROVE = 'echo \'{"checked": ["**"]}\''


@pytest.mark.parametrize("flags", [(), ("--squash",)])
def test_three_reviewed_merges_go_in_one_push(world, flags):
    work = reviewed(world)
    world.remote.ranex("install", "--server")
    for name in "one", "two", "three":
        work.ranex("merge", name, *flags, "--judge", APPROVE, "--judge-key", world.key("judge"))
    work.commit({"slipped": "in"})
    work.ranex("run", expect=3)
    work.blocked()
    work.blocked("--no-verify", "origin", "main")
    assert work.lands("origin", "main~:main").count("remote: PASS") == 3
    assert len(audit(work, "main~4..origin/main")["landings"]) == 3


def test_merge_without_a_judgment_says_how_to_get_one(world):
    work = reviewed(world)
    work.ranex("merge", "one", "--judge", APPROVE, expect=3)  # the caller cannot be the judge
    work.ranex("merge", "one", "--judge", APPROVE, "--judge-key", world.key("judge"))
    for _ in range(3):
        verdict = json.loads(work.ranex("merge", "two", "--json", expect=None).stdout)
        for step in verdict["steps"]:
            work.call(*step["argv"], key=next(iter(step["by"]), None))
    assert verdict["outcome"] == "PASS"
    assert (work.path / "two").exists()


def test_a_squash_names_every_author_so_none_can_approve_it(world):
    work = reviewed(world)
    work.git("switch", "-q", "one")
    work.commit({"more": "1"}, "--author", "Judge <judge@example.com>")
    work.commit({"more": "2"})
    judged = ("--judge", APPROVE, "--judge-key", world.key("judge"))
    assert "self_approval" in work.ranex("merge", "one", "--squash", *judged, expect=3).stdout


def test_an_owner_who_merges_does_not_sign_for_a_protected_path_unasked(world):
    policy = world.policy(
        signers=("ada", "judge"), review={"by": ["judge"]}, protect={"ci": ["ada"]}
    )
    work = world.gated(policy)
    branch(work, "topic", {"ci": "weakened"})
    judged = ("--judge", APPROVE, "--judge-key", world.key("judge"))
    assert "absent  protect" in work.ranex("merge", "topic", *judged, expect=3).stdout
    work.ranex("submit", "topic")
    work.ranex("merge", "topic", *judged)


def test_the_judges_key_signs_only_for_the_judge_that_is_set_up(world):
    work = reviewed(world)
    work.git("config", "ranex.judgeKey", world.key("judge"))
    work.git("config", "ranex.judge", APPROVE)
    assert "ranex.judge" in work.ranex("merge", "one", "--judge", f":; {APPROVE}", expect=2).stderr
    work.ranex("merge", "one", "--judge", APPROVE)


def test_a_target_that_is_being_rebased_is_left_alone(world, work):
    work.git("worktree", "add", "-q", world.root / "agent", "fine")
    agent = Clone(world, world.root / "agent")
    work.call("git", "rebase", "--exec", "false", "main~")
    assert "being rebased" in agent.ranex("merge", "fine", expect=2).stderr
    work.git("rebase", "--abort")
    agent.ranex("merge", "fine")


def test_merge_leaves_a_claim_to_the_signer_that_it_names(world):
    work = world.gated(world.policy({"tests": {"run": "ls", "by": ["ci"]}}, ("ada", "ci")))
    branch(work, "topic", {"a": "1"})
    assert "absent" in work.ranex("merge", "topic", expect=3).stdout
    work.ranex("merge", "topic", key="ci")
    assert work.verdict("main")["rejections"] == []


def test_a_commit_on_top_of_reviewed_merges_needs_only_its_own_review(world):
    work = reviewed(world)
    work.ranex("merge", "one", "--judge", APPROVE, "--judge-key", world.key("judge"))
    landed = work.git("rev-parse", "main")
    work.commit({"mine": "1"})
    said = work.blocked()
    assert f"base {landed[:7]}" in said and "next: git ranex submit\n" in said
    work.ranex("submit")
    work.ranex("approve", "--base", landed, key="judge")
    work.lands()
