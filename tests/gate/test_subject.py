"""What is judged is the pushed object, by the name that it gets on the remote."""

import pytest

from support.gating import BAD, GOOD, POLICY, at, cause, follow, proven, started, worktree
from support.world import CHECK, Clone


def test_blocked_then_run_then_allowed_then_stale(world):
    clone = world.gated()
    commit = clone.commit(GOOD)
    said = clone.blocked()
    assert "NOT_PROVEN" in said and "absent" in said
    follow(clone, said)
    assert "PASS" in clone.lands() and at(clone) == commit
    clone.commit({"state.txt": "good, edited\n"})
    assert "stale" in clone.blocked() and at(clone) == commit


def test_the_pushed_object_is_judged_and_not_the_checked_out_one(world):
    clone = world.gated()
    clone.git("switch", "-qc", "bad")
    bad = clone.commit(BAD)
    clone.ranex("run", expect=1)
    assert "FAIL" in clone.blocked("origin", "HEAD:main")
    clone.git("switch", "-q", "main")
    good = proven(clone)
    for refspec in ("bad:main", f"{bad}:refs/heads/main"):
        assert "FAIL" in clone.blocked("origin", refspec)
    clone.git("switch", "-q", "bad")
    clone.lands("origin", f"{good}:refs/heads/main")
    assert at(clone) == good


@pytest.mark.parametrize("fix", ["staged", "unstaged", "untracked", "ignored"])
def test_a_fix_that_is_not_committed_does_not_count(world, fix):
    clone = world.gated(files={"other.txt": "one\n"})
    clone.commit(BAD if fix.endswith("staged") else {"state.txt": None})
    clone.write({"other.txt": "stashed\n"})
    clone.git("stash", "-q")
    clone.write({**GOOD, ".git/info/exclude": "state.txt\n" * (fix == "ignored")})
    if fix == "staged":
        clone.git("add", "state.txt")

    def state():
        files = (clone.path / name for name in ("state.txt", "other.txt", ".git/index"))
        return [(f.read_bytes(), f.stat().st_mtime_ns) for f in files], clone.git("stash", "list")

    before = state()
    clone.ranex("run", expect=1)
    assert "FAIL" in clone.blocked()
    assert state() == before
    clone.git("add", "-f", "state.txt")
    proven(clone, {})
    clone.lands()


def test_one_bad_ref_blocks_a_push_and_each_is_reported(world):
    clone = world.gated(world.policy(refs=["refs/heads/main", "refs/heads/stable"]))
    good = proven(clone)
    bad = clone.commit(BAD)
    clone.ranex("run", expect=1)
    said = clone.blocked("origin", f"{good}:refs/heads/main", f"{bad}:refs/heads/stable")
    assert "PASS  main <-" in said and "FAIL  stable <-" in said
    assert at(clone) != good and not at(clone, "refs/heads/stable")
    clone.lands("origin", f"{good}:refs/heads/main", f"{good}:refs/heads/stable")


def test_a_push_to_an_address_is_gated_like_one_to_a_remote(world):
    clone = world.gated(world.policy(refs=["refs/heads/main", "refs/tags/*"]))
    clone.commit(GOOD)
    clone.git("tag", "v1")
    for ref in ("main", "v1"):
        said = clone.blocked(world.remote.path.as_uri(), ref)
    follow(clone, said)
    clone.lands(world.remote.path.as_uri(), "main", "v1")


def test_a_commit_that_only_deletes_a_file(world):
    clone = world.gated(files={"spare.txt": ""})
    clone.ranex("run")
    clone.commit({"spare.txt": None})
    assert "stale" in clone.blocked()
    clone.ranex("run")
    clone.lands()


def test_a_commit_that_is_already_on_another_remote_branch(world):
    clone = world.gated()
    clone.commit(GOOD)
    clone.lands("origin", "HEAD:refs/heads/topic")
    assert "NOT_PROVEN" in clone.blocked()
    clone.ranex("run")
    clone.lands()


def test_an_amend_loses_the_evidence_and_a_reword_keeps_it(world):
    clone = world.gated()
    first = proven(clone)
    clone.commit({"state.txt": "good, amended\n"}, "--amend")
    found = cause(clone)
    assert (found["cause"], found["detail"]["tree"]) == (
        "stale",
        clone.git("rev-parse", f"{first}^{{tree}}"),
    )
    assert "state.txt changed since" in clone.blocked()
    clone.commit(GOOD, "--amend", message="Reworded")
    assert started(clone.ranex("run")) == []
    clone.lands()


@pytest.mark.parametrize("swapped", ["", "^{tree}", ":.ranex", f":{POLICY}"])
def test_replacement_refs_are_ignored(world, swapped):
    clone = world.gated()
    clone.git("config", "core.useReplaceRefs", "true")
    good = proven(clone)
    weak = clone.commit({POLICY: world.policy({"tests": {"run": "true"}})})
    clone.git("reset", "-q", "--hard", good)
    bad = clone.commit(BAD)
    real, fake = (f"origin/main{swapped}", weak + swapped) if swapped else (bad, good)
    clone.git("replace", *clone.git("rev-parse", real, fake).split())
    clone.ranex("run", expect=1)
    assert "FAIL" in clone.blocked()
    clone.git("config", "--unset", "core.useReplaceRefs")  # with it, an old git packs the fakes
    clone.lands("origin", f"{good}:refs/heads/main")


def test_a_graft_does_not_make_a_rewrite_a_fast_forward(world):
    clone = world.gated()
    good = proven(clone)
    orphan = clone.git("commit-tree", "-m", "Orphan", "HEAD^{tree}")
    clone.write({".git/info/grafts": f"{orphan} {at(clone)}\n"})
    assert "history" in clone.blocked("origin", f"{orphan}:refs/heads/main")
    clone.lands("origin", f"{good}:refs/heads/main")


def test_a_linked_worktree_is_judged_by_its_own_head(world):
    clone = world.gated()
    linked = worktree(clone, "a linked tree")
    proven(clone)
    linked.commit(BAD)
    linked.ranex("run", expect=1)
    assert "FAIL" in linked.blocked()
    linked.commit(GOOD)
    assert linked.verdict()["subject"]["worktree"] != clone.verdict()["subject"]["worktree"]
    linked.lands()


def test_a_subfolder_of_a_path_with_spaces(world):
    clone = world.gated(files={"deep down/file": ""}, name="my work")
    below = Clone(world, clone.path / "deep down")
    clone.commit(BAD)
    below.ranex("run", expect=1)
    assert "FAIL" in below.blocked()
    clone.commit(GOOD)
    below.ranex("run")
    below.lands()


def test_a_submodule_is_gated_as_a_repository_of_its_own(world):
    world.gated(hooks=False)
    Clone(world, world.root).git("init", "-q", "outer")
    outer = Clone(world, world.root / "outer")
    outer.git("submodule", "-q", "add", world.remote.path, "inner")
    inner = Clone(world, outer.path / "inner")
    inner.git("config", "ranex.key", world.key("ada"))
    inner.ranex("install")
    inner.commit(BAD)
    inner.ranex("run", expect=1)
    assert "FAIL" in inner.blocked()
    proven(inner)
    inner.lands()


def test_a_check_that_uses_git_under_a_hook_leaves_the_repository_alone(world):
    meddle = "git init -q --bare x && touch new && git add new && git config core.bare true"
    clone = world.gated(world.policy({"tests": {"run": f"{meddle} && {CHECK}"}}))
    clone.ranex("install", "--run")
    linked = worktree(clone, "linked")  # there, a hook inherits GIT_DIR
    linked.commit(GOOD)
    config = (clone.path / ".git/config").read_text()
    assert "tests: running" in linked.lands()
    assert (clone.path / ".git/config").read_text() == config
    assert linked.git("status", "--porcelain") == clone.git("status", "--porcelain") == ""


def test_an_empty_argument_is_not_taken_for_head(world):
    clone = world.gated(hooks=False)
    proven(clone)
    for words in ([""], ["--target", ""], ["--base", ""]):
        clone.ranex("verdict", *words, expect=2)
