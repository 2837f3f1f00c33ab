"""What a piece of evidence is bound to, and so when a check runs again."""

import os
import random

from ranex_git import globs
from ranex_git.store.git import Git
from ranex_git.store.repository import Repository
from ranex_git.store.subtrees import Selection

from support.gating import BAD, GOOD, cause, no_verdict, proven, started
from support.world import CHECK


def test_only_a_change_to_its_inputs_reruns_a_claim(world):
    claims = {
        "tests": {"run": f"{CHECK} && ! test -e docs", "inputs": ["state.txt", "src/**/*.py"]},
        "lint": {"run": "true"},
    }
    clone = world.gated(world.policy(claims), {"src/a/b.py": "", "docs/index": ""})
    clone.ranex("run")
    clone.commit({"docs/index": "more", "src/a/notes.txt": ""})
    assert started(clone.ranex("run")) == ["lint"]
    clone.lands()
    clone.commit({"src/new.py": ""})
    assert clone.causes() == {"tests": "stale", "lint": "stale"}
    assert started(clone.ranex("run")) == ["lint", "tests"]
    (clone.path / "state.txt").chmod(0o755)
    clone.commit()
    assert "state.txt changed since" in clone.blocked()


def test_a_failure_is_not_shaken_off_by_a_change_outside_the_inputs(world):
    clone = world.gated(world.policy({"tests": {"run": CHECK, "inputs": ["state.txt"]}}))
    clone.commit(BAD)
    clone.ranex("run", expect=1)
    clone.commit({"docs": ""})
    assert "FAIL" in clone.blocked()
    proven(clone)
    clone.lands()


def test_a_renamed_input_folder_means_the_whole_tree(world):
    claim = {"run": "! grep -r --exclude-dir='.?*' bad .", "inputs": ["src", "state.txt"]}
    clone = world.gated(world.policy({"tests": claim}), {"src/code": "fine"})
    clone.ranex("run")
    clone.commit({"src/code": None, "lib/code": "bad"})
    clone.ranex("run", expect=1)
    proven(clone, {"lib/code": "fine"})
    clone.commit({"docs": ""})
    clone.blocked()
    clone.ranex("run")
    clone.lands()


def test_inputs_in_a_partial_clone(world):
    first = world.gated(world.policy({"tests": {"run": CHECK, "inputs": ["*.txt"]}}), hooks=False)
    world.remote.git("config", "uploadpack.allowFilter", "true")
    first.commit({"docs/index": ""})
    first.lands()
    clone = world.clone("partial", "--filter=blob:none")
    proven(clone)
    clone.lands()


def test_the_smaller_tree_is_what_git_makes_of_the_matching_paths(world):
    clone, dice = world.repository(), random.Random(3)
    git = Git(str(clone.path))
    repo = Repository(git)
    blob = git.text("hash-object", "-w", "--stdin", input=b"content")
    ids = {"160000": "1" * 40}
    folders, files = ["a", "a.b", "ab", "b"], ["a-", "a.c", "a0", "[a]", "x\ny", "\udce9"]
    parts = [*folders, *files[:4], "*", "*", "**", "**", "a*", "?", "*.?", "."]

    def tree_of(modes):
        git.run("read-tree", "--empty")
        rows = "".join(f"{mode} {ids.get(mode, blob)}\t{path}\0" for path, mode in modes.items())
        git.run("update-index", "-z", "--index-info", input=os.fsencode(rows))
        return git.text("write-tree")

    smaller = 0
    for _ in range(8):
        paths = [
            [*dice.choices(folders, k=dice.randrange(4)), dice.choice(files)] for _ in range(40)
        ]
        modes = {"/".join(p): dice.choice(["100644", "100755", "120000", "160000"]) for p in paths}
        whole = tree_of(modes)
        for _ in range(25):
            count = dice.randint(1, 3)
            inputs = tuple(
                "/".join(dice.choices(parts, k=dice.randint(1, 3))) for _ in range(count)
            )
            selection = Selection(repo.objects, whole, inputs)
            selection.write(repo)
            git.run("ls-tree", "-r", selection.tree)
            if all(any(map(globs.paths((one,)), modes)) for one in inputs):
                chosen = {path: mode for path, mode in modes.items() if globs.paths(inputs)(path)}
                assert selection.tree == tree_of(chosen), inputs
                smaller += selection.tree != whole
            else:
                assert selection.tree == whole, inputs
    assert smaller > 40


def test_history_shows_a_check_the_tags_and_binds_the_commit(world):
    claims = {
        "version": {"run": "git describe | grep ^v1-1-g", "history": True},
        "plain": {"run": "! git describe && test $(git rev-list --count HEAD) = 1"},
    }
    clone = world.gated(world.policy(claims))
    clone.git("tag", "-am", "Release", "v1")
    proven(clone)
    clone.commit({}, "--amend", message="Reworded")
    found = cause(clone)
    assert (found["cause"], found["detail"]["differs"]) == ("mismatched", ["commit"])
    clone.blocked()
    assert started(clone.ranex("run")) == ["version"]
    clone.lands()


def test_kept_paths_survive_unless_the_run_is_fresh(world):
    claim = {"run": "! test -e litter && touch litter && mkdir kept", "keep": ["kept"]}
    clone = world.gated(world.policy({"warm": claim, "cold": claim | {"fresh": True}}))
    clone.ranex("run")
    clone.commit(GOOD)
    clone.ranex("run", expect=1)
    runs = {one["name"]: one["runs"][0] for one in clone.verdict()["requirements"]}
    assert {name: (run["passed"], run["fresh"]) for name, run in runs.items()} == {
        "warm": (False, False),
        "cold": (True, True),
    }
    clone.commit({"more": ""})
    clone.ranex("run", "--fresh")
    clone.lands()


def test_a_range_checks_each_distinct_tree_once_and_reports_the_worst(world):
    clone = world.gated(hooks=False)
    clone.commit(GOOD)
    broken = clone.commit(BAD)
    clone.commit(GOOD)
    clone.commit({}, message="Empty")
    for flags in ((), ("--force",)):
        done = clone.ranex("run", "origin/main..HEAD", *flags, expect=1)
        assert started(done) == ["tests"] * 2
        assert f"FAIL  main <- {broken[:7]}" in done.stdout
    assert started(clone.ranex("run", f"{broken}..HEAD")) == []
    assert "holds no commit" in no_verdict(clone, "run", "HEAD..HEAD")
