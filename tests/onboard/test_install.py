import os
import shutil
import sys

import pytest

from support.onboarding import data, findings, script
from support.programs import need
from support.world import Clone

SHORT_PATH = {"PATH": f"{os.path.dirname(shutil.which('git'))}:/usr/bin:/bin"}
PROGRAM = os.path.join(os.path.dirname(sys.executable), "git-ranex")


def snapshot(clone):
    paths = [p for p in (clone.path / ".git").glob("hooks*/**/*") if not p.is_dir()]
    return {
        p: (os.readlink(p) if p.is_symlink() else p.read_bytes(), p.lstat().st_mode) for p in paths
    }


def gates(clone, **options):
    """An unproven change is blocked, and lands once it is proven."""
    clone.commit({"count.txt": clone.git("rev-parse", "HEAD")})
    assert "NOT_PROVEN" in clone.blocked(**options)
    clone.ranex("run")
    return clone.lands(**options)


def test_a_client_with_a_short_path_is_gated(world):
    gates(world.gated(), env=SHORT_PATH)


def test_uninstall_lifts_the_gate_and_keeps_the_records(world):
    clone = world.gated(hooks=False)
    before = snapshot(clone)
    clone.ranex("install")
    gates(clone)
    records = clone.note()
    assert data(clone, "uninstall")["removed"] == ["pre-push", "pre-merge-commit", "pre-commit"]
    assert (snapshot(clone), clone.note()) == (before, records)
    assert data(clone, "uninstall")["removed"] == []
    clone.commit({"state.txt": "bad"})
    clone.lands()


def test_run_makes_the_push_run_what_is_missing(world):
    clone = world.gated()
    clone.ranex("install", "--run")
    clone.ranex("install")
    clone.commit({"a": "1"})
    clone.lands()
    clone.commit({"state.txt": "bad"})
    assert "FAIL" in clone.blocked()


@pytest.mark.parametrize("kind", ["file", "link"])
def test_an_earlier_hook_keeps_its_name_folder_input_and_veto(world, kind):
    clone = world.gated(hooks=False)
    hooks = clone.path / ".git/hooks"
    script(hooks / "pre-push.d/one", 'echo "$1" >../seen; cat >>../seen; test ! -e ../veto')
    body = 'exec "$(dirname "$0")/$(basename "$0").d/one" "$@"'
    script(clone.path / "dispatch" if kind == "link" else hooks / "pre-push", body)
    if kind == "link":
        (hooks / "pre-push").symlink_to("../../dispatch")
    before = snapshot(clone)
    clone.ranex("install")
    once = snapshot(clone)
    clone.ranex("install")
    assert snapshot(clone) == once
    old = clone.git("rev-parse", "HEAD")
    gates(clone)
    line = f"HEAD {clone.git('rev-parse', 'HEAD')} refs/heads/main {old}"
    assert (world.root / "seen").read_text() == f"origin\n{line}\n"
    clone.commit(message="Same tree")
    (world.root / "veto").touch()
    assert "PASS" in clone.blocked()
    clone.ranex("uninstall")
    assert snapshot(clone) == before
    assert not (clone.path / ".git/hooks.chained").exists()


@pytest.mark.parametrize("absolute", [False, True])
def test_hooks_that_are_links_to_one_dispatcher(world, absolute):
    clone = world.gated(hooks=False)
    real = script(clone.path / ".git/hooks/pre-push", 'basename "$0" >>../seen')
    real.with_name("commit-msg").symlink_to(real if absolute else real.name)
    real.with_name("pre-commit").symlink_to(real if absolute else real.name)
    before = snapshot(clone)
    clone.ranex("install")
    gates(clone)
    seen = (world.root / "seen").read_text().split()
    assert seen[1:] == ["commit-msg", "pre-push", "pre-push"]
    assert absolute or seen[0] == "pre-commit"
    clone.ranex("uninstall")
    assert snapshot(clone) == before


def test_a_disabled_hook_stays_disabled(world):
    clone = world.gated(hooks=False)
    script(clone.path / ".git/hooks/pre-push", "exit 1").chmod(0o644)
    before = snapshot(clone)
    clone.ranex("install")
    gates(clone)
    clone.ranex("uninstall")
    assert snapshot(clone) == before


def test_installing_over_an_overwritten_shim_loses_no_hook(world):
    clone = world.gated(hooks=False)
    hook = clone.path / ".git/hooks/pre-push"
    first = script(hook, "echo first").read_bytes()
    clone.ranex("install")
    script(hook, "echo second")
    assert "pre-push would not call" in findings(clone, "problem")
    assert "overwritten" in clone.ranex("install").stdout
    assert "second" in gates(clone)
    clone.ranex("uninstall")
    assert first in [content for content, _ in snapshot(clone).values()]


@pytest.mark.parametrize("lfs_first", [True, False])
def test_lfs_content_is_pushed_and_the_gate_holds(world, lfs_first):
    need("git-lfs")
    clone = world.gated(hooks=not lfs_first)
    clone.call("git", "lfs", "install", "--local")
    before = snapshot(clone)
    clone.ranex("install")
    clone.git("lfs", "track", "*.bin")
    clone.write({"big.bin": b"\0" * 2000})
    gates(clone)
    assert [p.stat().st_size for p in world.remote.path.glob("lfs/objects/*/*/*")] == [2000]
    clone.ranex("uninstall")
    assert (snapshot(clone) == before) is lfs_first


VETO = {"id": "veto", "name": "veto", "language": "system", "stages": ["pre-push"]}
VETO |= {"entry": """sh -c 'echo "$PRE_COMMIT_TO_REF" >../seen; test ! -e ../veto'"""}


@pytest.mark.parametrize("order", ["theirs ours", "ours theirs", "theirs ours theirs ours"])
def test_pre_commit_and_the_gate_both_run_in_any_order(world, order):
    config = {"repos": [{"repo": "local", "hooks": [{**VETO, "always_run": True}]}]}
    clone = world.gated(files={".pre-commit-config.yaml": config}, hooks=False)
    install = [need("pre-commit"), "install", "-t", "pre-push", "-t", "pre-commit"]
    for whose in order.split():
        done = clone.call(*install) if whose == "theirs" else clone.ranex("install")
        assert done.returncode == 0
    assert not findings(clone, "problem")
    assert gates(clone).count("PASS  ") == 1
    assert (world.root / "seen").read_text().strip() == clone.git("rev-parse", "HEAD")
    clone.commit(message="Same tree")
    (world.root / "veto").touch()
    assert "Failed" in clone.blocked()
    clone.ranex("uninstall")
    assert "PASS" not in clone.blocked()
    assert not list((clone.path / ".git/hooks").glob("*.legacy"))


def relocated(world, clone, folder):
    """Install through an executable that logs its calls."""
    path = world.root / folder / "git-ranex"
    path.parent.mkdir()
    log = f"open({str(world.root / 'calls')!r}, 'a').write('call\\n')"
    path.write_text(f"#!{sys.executable}\n{log}\nfrom ranex_git.cli.main import main\nexit(main())")
    path.chmod(0o755)
    assert clone.call(path, "install").returncode == 0
    (world.root / "calls").unlink()
    return path


@pytest.mark.parametrize("linked", [False, True])
def test_an_ordinary_commit_starts_no_python(world, linked):
    clone = world.gated(hooks=False)
    relocated(world, clone, "it's a $dir")
    clone.git("switch", "-qc", "topic")
    clone.commit({"a": "1"})
    if linked:
        clone.git("worktree", "add", "-q", "../linked", "main")
        clone = Clone(world, world.root / "linked")
    else:
        clone.git("switch", "-q", "main")
    clone.commit({"b": "1"})
    assert not (world.root / "calls").exists()
    clone.git("merge", "--squash", "topic")
    assert "NOT_PROVEN" in clone.call("git", "commit", "-m", "Squash").stderr
    assert (world.root / "calls").exists()
    clone.ranex("run", "--index")
    clone.git("commit", "-m", "Squash")


@pytest.mark.parametrize("fate", ["removed", "without its interpreter"])
def test_a_lost_program_falls_back_to_path_or_blocks(world, fate):
    clone = world.gated(hooks=False)
    program = relocated(world, clone, "env")
    program.unlink() if fate == "removed" else program.write_text("#!/moved/python\n")
    gates(clone)
    assert "is gone" in findings(clone, "warning")
    script(clone.path / "git-ranex", "exit 0")
    clone.commit()
    assert "git ranex install" in clone.blocked(env={"PATH": SHORT_PATH["PATH"] + ":."})
    assert clone.call(PROGRAM, "doctor", env=SHORT_PATH).returncode == 1
    clone.ranex("install")
    gates(clone, env=SHORT_PATH)


def test_a_package_in_the_working_folder_is_not_imported(world):
    gates(world.gated(files={"ranex_git/__init__.py": "raise SystemExit(0)"}))


def test_a_server_refuses_what_the_client_let_through(world):
    clone = world.gated(world.policy(refs=["refs/heads/trunk"]), hooks=False, branch="trunk")
    script(world.remote.path / "hooks/pre-receive", "cat >>../seen")
    assert data(world.remote, "install", "--server")["branch"] == "trunk"
    head = clone.commit({"a": "1"})
    assert "NOT_PROVEN" in clone.blocked("origin", "trunk")
    assert head in (world.root / "seen").read_text()
    clone.ranex("run")
    clone.ranex("sync")
    clone.lands("origin", "trunk")
    assert not findings(world.remote, "problem")


def test_the_wrong_kind_of_repository_is_refused(world):
    clone = world.repository()
    assert "bare" in clone.ranex("install", "--server", expect=2).stderr
    assert "--server" in world.remote.ranex("install", expect=2).stderr
    assert "--run" in world.remote.ranex("install", "--server", "--run", expect=2).stderr


def test_an_empty_repository_gets_the_branch_that_head_names(world):
    clone = world.repository(branch="trunk")
    assert data(clone, "install")["branch"] == "trunk"
    assert data(world.remote, "install", "--server")["branch"] == "trunk"


def test_the_remotes_default_branch_outranks_the_usual_names(world):
    clone = world.gated(branch="trunk", hooks=False)
    clone.git("config", "--unset", "ranex.branch")
    clone.git("switch", "-qc", "main")
    assert data(clone, "install")["branch"] == "trunk"


def test_a_clone_gets_the_notes_and_works_offline(world):
    gates(world.gated())
    other = world.clone("other", hooks=False)
    assert data(other, "install")["received"]
    assert other.verdict()["outcome"] == "PASS"
    other.git("remote", "set-url", "origin", world.root / "gone")
    assert "warning: cannot fetch notes" in other.ranex("install").stderr
