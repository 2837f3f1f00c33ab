import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from ranex_git.checks import sandbox
from ranex_git.checks.execute import execute

from support.programs import need
from support.world import World


def test_secrets_are_unreadable_only_in_the_sandbox(bench, isolation, home, tmp_path):
    names = ["keys/signing", "keys/paired", "home/.ssh/id", "home/.config/git-ranex/key"]
    names += ["work/untracked", "work/.git/private", "linked/untracked"]
    bench.clone.git("worktree", "add", "-q", tmp_path / "linked")
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("secret\n")
    (tmp_path / "alias").symlink_to("keys/signing")
    bench.secrets = [tmp_path / "alias", tmp_path / "keys/paired.pub", tmp_path / "absent"]
    read = bench.out(f"cd {tmp_path}; cat {' '.join(names)} 2>/dev/null; true").split()
    assert read == ["secret"] * (0 if isolation == "sandboxed" else len(names))


def test_the_caller_is_invisible_only_in_the_sandbox(bench, isolation):
    seen = bench.run(f"cat /proc/{os.getpid()}/environ >/dev/null")
    assert (seen.exit == 0) == (isolation == "unsandboxed")


def test_the_agent_is_unreachable_only_in_the_sandbox(bench, isolation, monkeypatch, eventually):
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        path = f"{folder}/agent"
        with subprocess.Popen([need("ssh-agent"), "-D", "-a", path]) as agent:
            try:
                eventually(lambda: os.path.exists(path))
                monkeypatch.setenv("SSH_AUTH_SOCK", path)
                seen = bench.run(f"SSH_AUTH_SOCK={path} ssh-add -l")
            finally:
                agent.terminate()
    assert seen.exit == (2 if isolation == "sandboxed" else 1)  # unreachable; has no keys


@pytest.mark.parametrize(
    "name", ["work/new", "work/.git/config", "work/.git/objects/new", "home/.gitconfig"]
)
def test_the_users_files_cannot_be_written(bench, sandboxed, tmp_path, name):
    assert "Read-only" in bench.run(f"echo x >> {tmp_path}/{name}").log.decode()


def test_the_check_has_no_power_over_mounts(bench, sandboxed):
    effective = int(bench.out("grep CapEff /proc/self/status").split()[1], 16)
    sys_admin, sys_ptrace, dac_read_search = 21, 19, 2
    assert not any(effective >> bit & 1 for bit in (sys_admin, sys_ptrace, dac_read_search))


def test_other_checkouts_and_the_trusted_index_are_hidden(bench, sandboxed):
    bench.out("true", name="lint")
    assert bench.out("ls ..; ls ../.. | wc -l").split() == ["work", "1"]


def test_caches_and_temporary_files_work(bench, sandboxed, home):
    bench.out("mkdir ~/.npm ~/.cache/pip && rm $(mktemp) $(mktemp -p /dev/shm)")
    assert (home / ".npm").is_dir() and (home / ".cache/pip").is_dir()


def test_a_repository_in_the_home_folder(bench, sandboxed, world):
    clone = world.repository("home/a project")
    clone.commit({"file": "content"})
    assert bench.of(clone).out("git show HEAD:file; ls ~/a*") == "content"


def test_network_false_cuts_off_the_check_but_not_setup(bench, sandboxed):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f'python -c "import socket; socket.create_connection({server.getsockname()})"'
        assert bench.run(connect).exit == 0
        assert bench.run(connect, setup=connect, network=False).exit == 1


@pytest.mark.parametrize("need", [{"sandbox_required": True}, {"network": False}])
def test_a_claim_that_needs_the_sandbox(bench, sandboxed, without, need):
    assert bench.run("true", **need).sandboxed
    without("bwrap")
    assert not sandbox.available()
    assert "needs bubblewrap" in bench.refused("true", **need).message


def test_other_platforms_run_without_it(bench, monkeypatch):
    job, source = bench.job("true"), bench.source
    monkeypatch.setattr(sys, "platform", "darwin")
    seen = execute(job, source, print)
    assert (seen.exit, seen.sandboxed) == (0, False)


def test_a_sandbox_that_stops_working_is_not_a_failed_check(bench, sandboxed, home, monkeypatch):
    (home / "bwrap").write_text(
        f"#!/bin/sh\necho >> {home}/calls\n"
        f'test -e {home}/broken || exec {shutil.which("bwrap")} "$@"\necho refused >&2; exit 1\n'
    )
    (home / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(home), prepend=":")
    assert bench.run("true").sandboxed
    probe = "from ranex_git.checks.sandbox import available; assert available()"
    subprocess.run([sys.executable, "-c", probe], check=True)
    assert (home / "calls").read_text() == "\n\n"  # one probe and one run
    (home / "broken").touch()
    assert bench.refused("true").log == b"refused\n"
    assert not bench.run("true").sandboxed


@pytest.mark.skipif(os.geteuid() != 0, reason="the other tests are already unprivileged")
def test_an_unprivileged_user(sandboxed):
    with tempfile.TemporaryDirectory() as folder:
        clone = World(Path(folder)).repository()
        clone.commit({"state.txt": "good"})
        script = f"mkdir -p a/b && chmod 0 a/b && chmod 500 a . && ls {clone.path}; id -u"
        argv = [sys.executable, Path(__file__).with_name("caller.py"), clone.path, script, 65534]
        for _ in range(2):
            (Path(folder) / ".gitconfig").write_text("[safe]\ndirectory = *\n")
            done = clone.call(*argv, env={"HOME": folder})
            code, is_sandboxed, _, _, output = done.stdout.split() or pytest.fail(done.stderr)
            assert (code, is_sandboxed, output) == ("0", "True", "65534")
