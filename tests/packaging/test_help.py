import itertools
import re
import shlex
import subprocess
import sys

import click
import pytest
import yaml

from ranex_git.cli import app
from ranex_git.cli.commands import layout
from ranex_git.errors import RanexError

from support.programs import need
from support.world import Clone

COMMANDS = dict(layout.tree(app.ranex))
every_command = pytest.mark.parametrize("path", COMMANDS, ids=lambda path: "-".join(path) or "root")


@pytest.fixture
def outside(world):
    return Clone(world, world.root)


def invocations(line):
    """The arguments of each `git ranex` in a line of shell."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    for operator, group in itertools.groupby(lexer, lambda word: word in ("&&", "|", ">", "<")):
        words = list(group)
        if not operator and words[0] == "git" and "ranex" in words:
            yield words[words.index("ranex") + 1 :]


def parse(words):
    """The path of the command that the words call. Nothing is run."""
    path = max((path for path in COMMANDS if tuple(words[: len(path)]) == path), key=len)
    rest = words[len(path) :]
    if isinstance(COMMANDS[path], click.Group):
        assert all(word.startswith("-") for word in rest), f"no such command: {words}"
    COMMANDS[path].make_context("example", rest, **app.ranex.context_settings)
    return path


@every_command
def test_help_has_an_example_that_parses(path, capsys):
    assert app.invoke([*path, "-h"]) == 0
    found = re.search(r"^  Example:\n((?:    .*\n)+)", capsys.readouterr().out, re.MULTILINE)
    assert found, "the help has no example"
    called = [parse(words) for line in found[1].splitlines() for words in invocations(line)]
    assert any(one[: len(path)] == path for one in called)


@pytest.mark.parametrize("line", ["run --clam x", "excuse tests", "runn", "intent acept f"])
def test_a_wrong_example_would_be_noticed(line):
    with pytest.raises((click.UsageError, AssertionError)):
        parse(*invocations(f"true && git ranex {line} > out"))


@every_command
@pytest.mark.parametrize("columns", [50, 80])
def test_help_fits_the_terminal_and_cuts_nothing_off(path, columns, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(columns))
    app.invoke(["help", *path])
    shown = capsys.readouterr().out
    prose = re.sub(r"(?m)^  Example:\n(    .*\n)+", "", shown)  # left whole, to be pasted
    assert max(map(len, prose.splitlines())) <= columns
    for child in (command for below, command in COMMANDS.items() if below[:-1] == path):
        assert layout.summary(child).endswith(".")
        assert "".join(layout.summary(child).split()) in "".join(shown.split())


def test_help_needs_no_repository_and_no_man_page(outside):
    assert outside.ranex("help").stdout == outside.ranex("-h").stdout
    assert outside.ranex(expect=2).stderr == outside.ranex("-h").stdout
    accept = outside.ranex("help", "intent", "accept").stdout
    assert accept == outside.ranex("intent", "accept", "--help").stdout
    assert accept.startswith("Usage: git ranex intent accept")


@pytest.mark.parametrize(
    ("words", "fix"),
    [
        (["verdcit"], "did you mean `git ranex verdict`?"),
        (["help", "RUN"], "did you mean `git ranex run`?"),
        (["\x1b[2Jzzz"], "see `git ranex -h`"),
        (["help", "run", "fast"], "see `git ranex run -h`"),
        (["run", "--clam"], "see `git ranex run -h`"),
        (["--clam"], "see `git ranex -h`"),
    ],
)
def test_a_typo_gets_a_way_on(outside, words, fix):
    told = outside.ranex(*words, expect=2).stderr
    assert told.endswith(f"fix: {fix}\n")
    assert "\x1b" not in told


def test_a_missing_value_is_an_error_of_ours():
    with pytest.raises(RanexError, match="--claim"):
        app.invoke(["run", "--claim"])


def test_the_reference_is_up_to_date(outside, checkout):
    done = outside.call(sys.executable, checkout / "tools/reference.py", "--check")
    assert (done.returncode, done.stderr) == (0, "")


def test_the_reference_has_every_setting_and_variable(checkout):
    kept = yaml.safe_load((checkout / "man/sections.yaml").read_bytes())
    documented = {name.lower() for rows in kept.values() for name in rows}
    code = "".join(path.read_text() for path in (checkout / "ranex_git").rglob("*.py"))
    used = set(map(str.lower, re.findall(r'"(ranex\.[a-zA-Z]+|RANEX_[A-Z_]+)"', code)))
    assert "ranex.branch" in used
    assert used <= documented


def test_the_man_page_renders_without_warnings(checkout, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("MANWIDTH", "100")
    argv = [need("man"), "--warnings", "-l", checkout / "man/git-ranex.1"]
    done = subprocess.run(argv, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert 'git ranex excuse tests --reason "The mirror timed out"' in done.stdout


def test_windows_is_refused_before_any_posix_import(outside):
    code = (
        "import sys; sys.platform = 'win32'; sys.modules['fcntl'] = None\n"
        "from ranex_git.cli.main import main; sys.exit(main())"
    )
    done = outside.call(sys.executable, "-c", code, "verdict")
    assert "Traceback" not in done.stderr
    assert done.returncode == 2
    assert "Windows" in done.stderr
