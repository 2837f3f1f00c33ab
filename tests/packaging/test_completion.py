"""Pressing Tab in real shells."""

import os
import re
import shlex

import pexpect
import pytest

from support.programs import need, unavailable

FRAMEWORK = "/usr/share/bash-completion/bash_completion"
# Each shell's flags, its start-up line, and the file that it loads by itself.
SHELLS = {
    "bash": (
        ["--norc"],
        f". {FRAMEWORK}",
        ".local/share/bash-completion/completions/git-ranex",
    ),
    "zsh": (
        ["-f"],
        "bindkey -e; fpath=(~/.zfunc $fpath); autoload -U compinit; compinit -u -D",
        ".zfunc/_git-ranex",
    ),
    "fish": ([], "set fish_autosuggestion_enabled 0", ".config/fish/conf.d/git-ranex.fish"),
}
SOURCING = {
    "bash": 'eval "$(git ranex completion bash)"',
    "zsh": 'eval "$(git ranex completion zsh)"',
    "fish": "git ranex completion fish | source",
}
ODD = "odd$(true);x"
COMPLETED = {
    "verd": ["verdict"],
    "intent ac": ["intent", "accept"],
    "help expl": ["help", "explain"],
    "run --fre": ["run", "--fresh"],
    "run --claim te": ["run", "--claim", "tests"],
    "explain --format ht": ["explain", "--format", "html"],
    "explain --format=ht": ["explain", "--format=html"],
    "log main..top": ["log", "main..topic"],
    "verdict od": ["verdict", ODD],
    "sync or": ["sync", "origin"],
    "submit --intent sta": ["submit", "--intent", "state.txt"],
    "submit --intent=sta": ["submit", "--intent=state.txt"],
}


def after_tab(terminal, typed):
    """The words of the line once Tab has been pressed at its end."""
    terminal.send(f"{typed}\t\x01printf '%s' @begin@ ; printf '<%s>' \x05; echo @end@$MARK@\r")
    assert terminal.expect([pexpect.TIMEOUT, r"@begin@(<.*>)@end@ada@"]), repr(
        terminal.before[-700:]
    )
    return re.findall("<(.*?)>", terminal.match[1])


@pytest.fixture(params=SHELLS)
def shell(request):
    need(request.param)
    if request.param == "bash" and not os.path.exists(FRAMEWORK):
        unavailable("bash-completion is not installed")
    return request.param


def start(shell, folder, *lines):
    flags, first, _ = SHELLS[shell]
    env = {**os.environ, "TERM": "linux", "MARK": "ada"}
    terminal = pexpect.spawn(
        shell, flags, 60, cwd=folder, env=env, encoding="utf-8", dimensions=(50, 300)
    )
    terminal.sendline("; ".join([first, *lines, "echo ready=$MARK"]))
    terminal.expect("ready=ada")
    return terminal


@pytest.mark.parametrize("program", ["git ranex", "git-ranex"])
def test_a_saved_script_completes(world, home, shell, program):
    clone = world.gated(hooks=False)
    for branch in ("topic", ODD):
        clone.git("branch", branch)
    script = home / SHELLS[shell][2]
    script.parent.mkdir(parents=True)
    script.write_text(clone.ranex("completion", shell).stdout)
    with start(shell, clone.path) as terminal:
        for typed, words in COMPLETED.items():
            assert after_tab(terminal, f"{program} {typed}") == [*shlex.split(program), *words]


def test_a_sourced_script_completes_outside_a_repository(tmp_path, shell):
    with start(shell, tmp_path, SOURCING[shell]) as terminal:
        assert after_tab(terminal, "git-ranex verd") == ["git-ranex", "verdict"]
        assert after_tab(terminal, "git -C . ranex verd")[-1] == "verdict"
        assert after_tab(terminal, "git ranex verdict zz") == ["git", "ranex", "verdict", "zz"]
