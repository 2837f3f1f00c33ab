"""Which target and base a command takes."""

from support.gating import BAD, GOOD, POLICY, at, follow, no_verdict, proven
from support.world import Clone


def chosen(clone, *args):
    found = clone.verdict(*args)
    return found["subject"]["base"], found["policy"]["source"]


def test_the_remote_unless_the_local_branch_is_ahead_of_it(world):
    clone = world.gated(hooks=False)
    ahead = clone.commit(GOOD)
    assert chosen(clone) == (at(clone), "origin/main")
    clone.git("switch", "-qc", "topic")
    clone.commit({"more": ""})
    assert chosen(clone) == (ahead, "main")
    assert chosen(clone, "--target", "origin/main") == (at(clone), "origin/main")
    assert chosen(clone, "--base", "main~1") == (at(clone), "main~1")
    assert f"base {ahead[:7]}, policy from main" in clone.ranex("verdict", expect=3).stdout
    clone.git("remote", "remove", "origin")
    assert chosen(clone) == (ahead, "main")


def test_a_policy_that_landed_only_locally_does_not_pass_a_push(world):
    clone = world.gated()
    clone.commit({POLICY: world.policy({"tests": {"run": "true"}})})
    clone.git("switch", "-qc", "topic")
    proven(clone, BAD)
    follow(clone, clone.blocked(), expect=1)


def test_a_target_names_its_remote(world):
    clone = world.gated(hooks=False)
    Clone(world, world.root).git("init", "-q", "--bare", "upstream.git")
    clone.git("remote", "add", "upstream", world.root / "upstream.git")
    clone.commit({POLICY: world.policy({"tests": {"run": "false"}})})
    clone.git("push", "-q", "upstream", "main")
    clone.git("reset", "-q", "--hard", "origin/main")
    proven(clone)
    assert "policy from upstream/main" in (
        clone.ranex("run", "--target", "upstream/main", expect=1).stdout
    )
    clone.ranex("verdict", "--target", "origin/main")


def test_a_candidate_that_is_behind_says_so_and_merged_judges_the_merge(world):
    clone = world.gated(world.policy({"tests": {"run": "! test -e left -a -e right"}}))
    start = at(clone)
    proven(clone, {"left": ""})
    clone.lands()
    clone.git("switch", "-qc", "topic", start)
    clone.commit({"right": ""})
    assert "behind" in clone.ranex("run").stdout
    assert chosen(clone)[0] == start
    assert "behind" not in clone.ranex("run", "--merged", expect=1).stdout
    clone.git("mv", "right", "elsewhere")
    clone.commit()
    clone.ranex("run", "--merged")
    clone.git("rebase", "-q", "main")
    clone.lands()


def test_the_policy_is_the_tips_and_not_the_merge_bases(world):
    clone = world.gated(hooks=False)
    clone.git("branch", "topic")
    clone.commit({POLICY: world.policy({"tests": {"run": "false"}})})
    clone.lands()
    clone.git("switch", "-q", "topic")
    clone.commit(GOOD)
    clone.ranex("run", expect=1)


def test_the_index_of_a_merge_in_progress(world):
    clone = world.gated(hooks=False)
    clone.git("switch", "-qc", "topic")
    clone.commit(BAD)
    clone.git("switch", "-q", "main")
    clone.git("merge", "-q", "--no-ff", "--no-commit", "topic")
    clone.ranex("run", "--index", expect=1)
    clone.write(GOOD)
    clone.ranex("verdict", "--index", expect=1)
    clone.git("add", "-A")
    clone.ranex("run", "--index")


def test_a_release_branch_is_held_to_the_policy_branchs_policy(world):
    clone = world.gated(world.policy(refs=["refs/heads/main", "refs/heads/release/*"]))
    release = ("origin", "HEAD:refs/heads/release/1")
    clone.git("switch", "-qc", "fixes")
    first = clone.commit(GOOD)
    follow(clone, clone.blocked(*release))
    clone.lands(*release)
    clone.commit({POLICY: world.policy({"tests": {"run": "true"}})})
    assert chosen(clone, "--target", "release/1") == (first, "origin/main")
    clone.ranex("run", "--target", "release/1", expect=3)
    follow(clone, clone.blocked(*release))
    clone.lands(*release)
    clone.commit(BAD)
    clone.ranex("run", "--target", "release/1", expect=1)
    clone.blocked(*release)


def test_a_target_that_no_gate_matches_has_no_verdict(world):
    clone = world.gated(world.policy(refs=["refs/heads/ma*"]), hooks=False)
    proven(clone)
    assert "no gate matches refs/heads/topic" in no_verdict(clone, "verdict", "--target", "topic")
    assert "--base" in no_verdict(clone, "verdict", "--target", "main~1")


def test_a_tag_named_like_the_policy_branch_is_not_it(world):
    clone = world.gated()
    clone.commit({**BAD, POLICY: world.policy({"tests": {"run": "true"}})})
    for name in ("origin/main", "refs/remotes/origin/main"):
        clone.git("tag", name)
    clone.ranex("run", expect=1)
    clone.git("update-ref", "-d", "refs/remotes/origin/main")
    clone.ranex("verdict", expect=1)
