"""Hooks that someone else owns: the printed lines are pasted as a user would."""

from pathlib import Path

import pytest

from support.onboarding import data, findings, script
from support.programs import need
from support.world import Clone


def paste(additions):
    for addition in additions:
        path, lines = Path(addition["file"]), addition["lines"]
        path.parent.mkdir(parents=True, exist_ok=True)
        old = path.read_text().splitlines() if path.exists() else []
        start = 1 if old and old[0].startswith("#!") else 0
        path.write_text("\n".join([*old[:start], *lines, *old[start:]]) + "\n")
        path.chmod(0o755)


def is_gated(clone):
    assert data(clone, "install")["gated"]
    assert not findings(clone, "problem")
    clone.git("switch", "-qc", "topic")
    clone.commit({"a": "1"})
    clone.git("switch", "-q", "main")
    clone.commit({"b": "1"})
    assert "NOT_PROVEN" in clone.blocked()
    for argv in ("merge", "--no-edit", "topic"), ("commit", "-m", "Merge"):
        done = clone.call("git", *argv)
        assert done.returncode and "NOT_PROVEN" in done.stdout + done.stderr
    clone.ranex("run", "--index")
    clone.git("commit", "-m", "Merge")
    clone.lands()


def test_a_global_folder_is_not_edited_and_other_repositories_stay_free(world):
    clone = world.gated(hooks=False)
    hook = script(world.root / "shared/pre-push", "cat >../seen")
    clone.git("config", "--global", "core.hooksPath", hook.parent)
    before = hook.read_bytes()
    assert 'git ranex hook pre-push "$@"' in clone.ranex("install", expect=1).stdout
    assert (hook.read_bytes(), list(hook.parent.iterdir())) == (before, [hook])
    assert "is shared" in findings(clone, "problem")
    paste(data(clone, "install", expect=1)["add"])
    is_gated(clone)
    assert "refs/heads/main" in (world.root / "seen").read_text()
    other = world.clone("other", hooks=False)
    assert "not gated" in findings(other, "problem")
    other.commit({"state.txt": "bad"})
    other.lands()


@pytest.mark.parametrize("how", ["setting", "link"])
def test_a_tracked_folder_is_not_edited(world, how):
    clone = world.gated(files={"githooks/README": "Hooks\n"}, hooks=False)
    if how == "setting":
        clone.git("config", "core.hooksPath", "githooks")
    else:
        (clone.path / ".git/hooks").rename(clone.path / ".git/samples")
        (clone.path / ".git/hooks").symlink_to("../githooks")
    additions = data(clone, "install", expect=1)["add"]
    assert not clone.git("status", "--porcelain")
    paste(additions)
    clone.commit()
    is_gated(clone)


def test_husky(world):
    """The layout of husky 9: ignored stubs in .husky/_ run the tracked files with `sh -e`."""
    clone = world.gated(files={".husky/pre-push": "cat >../seen\n"}, hooks=False)
    stub = 'f=".husky/${0##*/}"; [ ! -f "$f" ] || exec sh -e "$f" "$@"'
    for name in "pre-push", "pre-commit", "pre-merge-commit":
        script(clone.path / ".husky/_" / name, stub)
    clone.write({".husky/_/.gitignore": "*"})
    clone.git("config", "core.hooksPath", ".husky/_")
    told = data(clone, "install", expect=1)
    assert (told["owner"], clone.git("status", "--porcelain")) == ("husky", "")
    paste(told["add"])
    clone.commit()
    is_gated(clone)
    assert "refs/heads/main" in (world.root / "seen").read_text()
    clone.git("worktree", "add", "-q", "../linked")
    assert "linked is not gated" in findings(clone, "problem")
    assert "pre-push" in data(clone, "uninstall")["left"]


def test_lefthook(world):
    lefthook = need("lefthook")
    config = {"commit-msg": {"commands": {"hello": {"run": "echo hello"}}}}
    clone = world.gated(files={"lefthook.yml": config}, hooks=False)
    assert "will displace" in clone.ranex("install").stdout
    assert clone.call(lefthook, "install").returncode == 0
    assert data(clone, "install")["gated"]
    clone.ranex("uninstall")
    told = data(clone, "install", expect=1)
    assert (told["owner"], clone.git("status", "--porcelain")) == ("lefthook", "")
    assert "lefthook owns" in findings(clone, "problem")
    paste(told["add"])
    assert clone.call(lefthook, "install").returncode == 0
    clone.commit()
    is_gated(clone)
    # lefthook skips a command when it finds no file to give it.
    clone.commit({"state.txt": None})
    assert "NOT_PROVEN" in clone.blocked()
    clone.git("branch", "bad")
    clone.git("reset", "--hard", "origin/main")
    assert "NOT_PROVEN" in clone.blocked("origin", "bad:main")


def test_a_worktree_with_its_own_hooks_path_is_named(world):
    clone = world.gated()
    clone.git("worktree", "add", "-q", "../linked")
    assert "linked is gated" in findings(clone, "ok")
    clone.git("config", "extensions.worktreeConfig", "true")
    Clone(world, world.root / "linked").git("config", "--worktree", "core.hooksPath", "/dev/null")
    assert "linked is not gated" in findings(clone, "problem")
    assert "work is gated" in findings(clone, "ok")
    assert "turned off" in clone.ranex("install", expect=2, cwd=world.root / "linked").stderr
