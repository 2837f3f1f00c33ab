import fcntl
import os
import pty
import re
import struct
import subprocess
import sys
import termios

import pytest
import yaml

from support import showcase


def on_terminal(clone, *args, columns=200, **env):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **env}
    output = b""
    with subprocess.Popen(["git", "ranex", *args], cwd=clone.path, stdout=theirs, env=env):
        os.close(theirs)
        try:
            while chunk := os.read(ours, 4096):
                output += chunk
        except OSError:  # Linux ends a pty with EIO
            pass
    os.close(ours)
    return output.decode().replace("\r\n", "\n")


@pytest.fixture
def stale(world):
    claims = {"lint": {"run": "true", "inputs": ["state.txt"]}, "tests": {"run": "true"}}
    clone = world.gated(world.policy(claims), hooks=False)
    clone.commit({"a.txt": "a"})
    clone.ranex("run")
    clone.commit({"src/limit.py": "b"})
    return clone


def test_a_verdict_in_a_pipe(stale):
    revisions = ("HEAD", "HEAD^{tree}", "origin/main", "HEAD~^{tree}")
    commit, tree, base, old = (stale.git("rev-parse", rev)[:7] for rev in revisions)
    assert stale.ranex("verdict", expect=3, env={"COLUMNS": "20"}).stdout == (
        f"NOT_PROVEN  main <- {commit} (tree {tree}), base {base}, policy from origin/main\n"
        "  ok     lint   passed, signed by ada\n"
        f"  stale  tests  last passed on tree {old}; src/limit.py changed since\n"
        "next: git ranex run --claim tests\n"
    )


@pytest.mark.parametrize("command", ["verdict", "explain", "log"])
def test_colour_is_only_for_a_terminal_that_wants_it(stale, command):
    piped, coloured = stale.ranex(command, expect=None).stdout, on_terminal(stale, command)
    assert "\x1b[33mNOT_PROVEN\x1b[0m" in coloured
    assert re.sub("\x1b\\[\\d+m", "", coloured) == piped
    assert on_terminal(stale, command, NO_COLOR="1") == piped
    assert on_terminal(stale, command, TERM="dumb") == piped
    assert on_terminal(stale, command, NO_COLOR="1", columns=0) == piped


@pytest.mark.parametrize("columns", [24, 40, 60])
def test_a_narrow_terminal_wraps_sentences_but_not_commands(stale, columns):
    shown = on_terminal(stale, "verdict", columns=columns, NO_COLOR="1")
    *sentences, command = shown.splitlines()
    assert all(0 < len(line) <= columns for line in sentences)
    assert command == "next: git ranex run --claim tests"
    assert shown.split() == stale.ranex("verdict", expect=3).stdout.split()


def test_a_closed_pipe_is_quiet(stale):
    reading, writing = os.pipe()
    os.close(reading)
    argv = ["git", "ranex", "explain"]
    env = {**os.environ, "PYTHONUNBUFFERED": "1"}
    done = subprocess.run(argv, cwd=stale.path, env=env, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (2, b"")


def test_the_terminal_renderer_imports_nothing_heavy():
    code = "import sys, ranex_git.render.text; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "ranex_git.render.sentences" in loaded
    assert not {"jinja2", "click", "textwrap", "shlex", "yaml", "pygit2"} & set(loaded)


def test_the_printed_allowances_paste_into_the_policy(world):
    skipped = ['a "b": #c \\d', "<<", "é😀[1]", "tab\tand\u202e", "x[*]", "x[?]"]
    vanished = ["- gone: {a}", "M" * 5000, "N" + "\u202e" * 200, "O" + "\U000e0001" * 450]
    policy = world.policy({"tests": showcase.TESTS})
    files = {"cases.xml": showcase.junit(["stays", *vanished]), "output.txt": ""}
    clone = world.gated(policy, files, hooks=False)
    clone.ranex("run")
    clone.git("switch", "-qc", "topic")
    clone.commit({"cases.xml": showcase.junit(["stays"], skipped=skipped)})
    printed = clone.ranex("run", expect=1).stdout
    lines = printed.partition("in a policy-only change:\n")[2]
    assert "allow_skips" in lines

    clone.git("switch", "-q", "main")
    amended = yaml.safe_dump(policy).replace("\n  tests:\n", f"\n  tests:\n{lines}")
    clone.commit({".ranex/policy.yaml": amended})
    clone.ranex("submit")
    clone.lands()
    clone.git("switch", "-q", "topic")
    clone.git("rebase", "-q", "main")
    clone.ranex("run")

    clone.commit({"cases.xml": showcase.junit(["stays"], skipped=["x[other]"])})
    assert "skipped: x[other]" in clone.ranex("run", expect=1).stdout


def test_allowances_say_when_they_are_not_all_there(world):
    files = {"cases.xml": showcase.junit(["a"]), "output.txt": ""}
    clone = world.gated(world.policy({"tests": showcase.TESTS}), files, hooks=False)
    clone.commit({"cases.xml": showcase.junit(["a"], skipped=showcase.OLD_TESTS)})
    assert "      # and 30 more;" in clone.ranex("run", expect=1).stdout
