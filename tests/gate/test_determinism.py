"""The same stored inputs give the same bytes."""

import os
import shutil
import sys

import pytest

from support.gating import GOOD, proven, started
from support.world import CHECK

ASCII = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
LATER = """\
import time
time.time, time.time_ns = lambda: 4e9, lambda: 4 * 10**18
from ranex_git.cli.main import main
main()
"""


@pytest.fixture(params=["PASS", "FAIL"])
def judged(request, world):
    """A clone with a rich verdict, and that verdict's bytes."""
    claims = {"tests": {"run": CHECK}, "lint": {"run": "true", "inputs": ["*.txt"]}}
    guarded = {"café/*": ["owners"], "*.txt": ["owners"]}
    clone = world.gated(world.policy(claims, ("ada", "bob"), protect=guarded), hooks=False)
    state = "good\n\n" if request.param == "PASS" else "bad\n"
    clone.commit({"state.txt": state, "café/menü": "", "café/b": ""})
    clone.ranex("run", key="bob", expect=None)
    if request.param == "PASS":
        clone.ranex("submit")
    clone.set_note([*clone.note(), "junk", "more junk"])
    told = clone.ranex("verdict", "--json", expect=None).stdout
    assert f'"outcome":"{request.param}"' in told
    return clone, told


def test_nothing_about_the_machine_changes_a_byte(judged, world):
    clone, told = judged
    shutil.rmtree(world.root / "keys")
    for env in (
        {"PYTHONHASHSEED": "1", "TZ": "Pacific/Kiritimati", "LANGUAGE": "de", "COLUMNS": "10"},
        {"PYTHONHASHSEED": "2", "PYTHONIOENCODING": "utf-16", "HOME": "/nonexistent"},
        {"PYTHONHASHSEED": "3", "GIT_LITERAL_PATHSPECS": "1", "RANEX_KEY": "/none", **ASCII},
    ):
        assert clone.ranex("verdict", "--json", env=env, expect=None).stdout == told, env
    assert clone.call(sys.executable, "-c", LATER, "verdict", "--json").stdout == told
    bare = ("env", "-i", f"PATH={os.environ['PATH']}", "git", "ranex", "verdict", "--json")
    assert clone.call(*bare).stdout == told


def test_no_cache_and_no_order_of_lines_changes_a_byte(judged, home):
    clone, told = judged
    folders = clone.path / ".git/ranex", home / ".cache"
    cached = [path for path in (folders[0] / "cache").iterdir() if b"grep" in path.read_bytes()]
    assert cached
    for path in cached:
        path.write_bytes(path.read_bytes().replace(b"grep", b"true"))
    assert clone.ranex("verdict", "--json", expect=None).stdout == told
    for path in (path for folder in folders for path in folder.rglob("*") if path.is_file()):
        path.chmod(0o600)
        path.write_bytes(b"\xff\0junk")
    assert clone.ranex("verdict", "--json", expect=None).stdout == told
    for folder in folders:
        shutil.rmtree(folder)
    clone.set_note(clone.note()[::-1] * 2)
    assert clone.ranex("verdict", "--json", expect=None).stdout == told


def test_a_damaged_checkout_changes_no_result(world, home):
    clone = world.gated(hooks=False)
    proven(clone)
    for path in (path for path in (home / ".cache").rglob("*") if path.is_file()):
        path.chmod(0o600)
        path.write_text("good\n")
    clone.commit({"state.txt": "bad\n"})
    clone.ranex("run", expect=1)
    clone.commit(GOOD)
    assert started(clone.ranex("run", "--force")) == ["tests"]


def test_two_clones_agree_on_the_digest(world):
    clone = world.gated()
    proven(clone)
    clone.lands("origin", "HEAD:refs/heads/topic")
    other = world.clone("other", "--branch=topic", hooks=False)
    other.ranex("sync")
    ours, theirs = clone.verdict(), other.verdict()
    assert ours["outcome"] == "PASS" and ours["digest"] == theirs["digest"]
    assert ours["subject"]["worktree"] != theirs["subject"]["worktree"]


def test_the_module_exits_as_the_command_does(world):
    clone = world.gated(hooks=False)
    assert clone.call(sys.executable, "-m", "ranex_git", "verdict").returncode == 3
