import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from ranex_git.checks.model import Results
from ranex_git.onboard.proposing import skip_patterns

from support.onboarding import POLICY, data, follow, in_terminal, init, landed, project, script
from support.programs import need
from support.world import CHECK, Clone

NODE = {
    "package.json": json.dumps({"name": "app", "scripts": {"test": "node --test"}}),
    "a.test.js": "const t = require('node:test'); t('runs', () => {}); t.skip('later', () => {});",
}


def written(clone):
    return yaml.safe_load((clone.path / POLICY).read_text())


@pytest.mark.parametrize("branch", ["main", "trunk"])
def test_init_commit_run_push(world, home, branch):
    clone = project(world, branch=branch)
    init(clone)
    assert (home / ".config/git-ranex/id_ed25519").stat().st_mode & 0o777 == 0o600
    clone.commit()
    assert "absent" in clone.blocked("origin")
    clone.ranex("run")
    clone.lands("origin")


def test_the_printed_commands_work_before_the_first_commit_and_from_a_subfolder(world):
    clone = world.repository()
    clone.write({"state.txt": "good", "sub/file": "", ".gitignore": ".*/\n"})
    told = init(clone, "--trial", cwd=clone.path / "sub")
    assert told["trial"][0]["ended"] == "passed"
    assert not clone.git("ls-files") and not clone.git("for-each-ref")
    follow(clone, told["next"], cwd=clone.path / "sub")
    assert landed(clone)


def test_repeating_changes_nothing(world, home):
    clone = project(world)
    init(clone)
    files = [clone.path / POLICY, *home.glob(".config/git-ranex/*")]
    before = [file.read_bytes() for file in files]
    assert not data(clone, "init", "--command", "make other")["policy"]["written"]
    assert [file.read_bytes() for file in files] == before


@pytest.mark.parametrize("source", ["ranex.key", "user.signingkey", "--key"])
def test_a_configured_key_is_reused(world, home, source):
    clone = project(world)
    clone.git("config", "gpg.format", "ssh")
    if source != "--key":
        clone.git("config", source, world.key("ada"))
    follow(clone, init(clone, *["--key", world.key("ada")] * (source == "--key"))["next"])
    assert world.public("ada").startswith(written(clone)["principals"]["author"]["keys"][0])
    assert not (home / ".config").exists()


def test_a_newcomer_is_told_how_to_be_enrolled(world):
    owner = world.gated()
    newcomer = world.clone("new", hooks=False)
    newcomer.git("config", "--unset", "ranex.key")
    newcomer.git("config", "user.email", "grace@example.com")
    told = data(newcomer, "init")
    assert told["gated"] and not newcomer.git("status", "--porcelain")
    follow(owner, data(owner, *told["enrol"][0][2:])["next"])
    newcomer.git("pull", "-q")
    assert data(newcomer, "key")["principal"] == "grace"
    newcomer.commit({"a": "1"})
    newcomer.ranex("run")
    newcomer.lands()


@pytest.mark.parametrize(
    "command", [None, "", "true", ":", "exit 0", "echo ok", "make test || true", "make; exit 0"]
)
def test_no_claim_is_written_that_cannot_fail(world, home, command):
    clone = project(world)
    flags = () if command is None else ("--command", command)
    assert "--command" in clone.ranex("init", "--yes", *flags, expect=2).stderr
    assert not (clone.path / ".ranex").exists() and not (home / ".config").exists()


@pytest.mark.parametrize("command", ["no", "[ -f 'é: #x' ]", "make a\n\n  make b\n", "a\u2028b"])
def test_a_command_is_written_as_it_was_given(world, command):
    clone = project(world)
    clone.git("config", "user.email", "on@example.com")
    clone.ranex("init", "--command", command)
    assert written(clone)["claims"]["tests"]["run"] == command
    assert data(clone, "policy", "check")["principals"] == ["on"]


def test_a_terminal_is_asked_for_a_command_and_offered_a_trial(world):
    clone = project(world)
    code, shown = in_terminal(clone, ["git", "ranex", "init"], f"true\n{CHECK}\n\n")
    assert code == 0 and "cannot fail" in shown and "trial   tests: passed" in shown
    assert written(clone)["claims"]["tests"]["run"] == CHECK


@pytest.mark.parametrize(("command", "said"), [("false", "failed"), ("absent-tool", "could not")])
def test_a_trial_that_goes_wrong_is_reported_and_not_recorded(world, command, said):
    clone = project(world)
    shown = clone.ranex("init", "--command", command, "--yes").stdout
    assert f"tests: {said}" in shown and "nothing lands until it passes" in shown
    assert not clone.note()


@pytest.mark.parametrize("flag", ["--yes", "--trial", "--no-trial"])
def test_skips_are_allowed_only_when_accepted(world, flag):
    need("npm")
    clone = project(world, NODE)
    shown = clone.ranex("init", flag).stdout
    assert ("later" in shown) is (flag == "--trial")
    clone.commit()
    clone.ranex("run", expect=0 if flag == "--yes" else 1)


def test_a_broken_linter_is_defined_but_not_required(world):
    need("make")
    clone = project(world, {"Makefile": f"test:\n\t{CHECK}\nlint:\n\tgrep -q tidy state.txt\n"})
    assert "not required" in clone.ranex("init", "--yes").stdout
    assert "lint" in written(clone)["claims"]
    assert written(clone)["gates"]["main"]["require"] == ["tests"]


def test_a_pattern_never_covers_a_test_that_ran():
    cases = [f"{name}[{n}]" for name in ("a::all", "a::some", "b::one") for n in range(4)]
    found = skip_patterns(Results(["a::some[9]"], [], [*cases, "a::star*"]))
    assert found == ["a::all[*", *cases[4:8], "a::star?", "b::*"]


def test_a_version_from_git_tags_gets_history(world):
    pyproject = (
        '[build-system]\nrequires = ["setuptools", "setuptools-scm"]\n'
        '[project]\nname = "app"\ndynamic = ["version"]\n[tool.setuptools_scm]\n'
    )
    test = (
        "from importlib.metadata import version\n"
        "def test_version(): assert version('app').startswith('4.2.')\n"
    )
    files = {"pyproject.toml": pyproject, "src/app/__init__.py": "", "tests/test_app.py": test}
    clone = project(world, files)
    clone.git("tag", "v4.2.0")
    follow(clone, data(clone, "init")["next"])
    assert written(clone)["claims"]["tests"]["history"] is True
    assert landed(clone)


@pytest.mark.parametrize("forge", ["github", "gitlab", "gitea"])
def test_a_pipeline_lands_with_the_policy(world, forge):
    clone = project(world)
    follow(clone, init(clone, "--ci", forge)["next"])
    assert f".{forge}" in clone.git("ls-files") and not clone.git("status", "--porcelain")
    assert landed(clone)


def test_agents_land_work_through_a_judge(world):
    owner = project(world)
    told = init(owner, "--agents")
    people = written(owner)["principals"].values()
    assert len({p["keys"][0] for p in people}) == len({p["emails"][0] for p in people}) == 3
    follow(owner, told["next"])
    assert landed(owner)
    assert data(owner, "init", "--agents")["keys"] == told["keys"]
    answer = """echo '{"checked": ["**"], "result": "'$result'"}'"""
    body = f"test -e reject && result=FAIL || result=PASS\n{answer}"
    owner.git("config", "ranex.judge", script(world.root / "bin/judge", body))
    quoted = [part for line in told["agent"] for part in line.split("`")[1::2]]
    commit, submit, merge = (
        next(c for c in quoted if w in c) for w in ("commit", "submit", "merge")
    )
    agents = {name: Clone(world, world.root / name) for name in ("one", "two", "reject")}
    for name, agent in agents.items():
        owner.git("worktree", "add", "-q", agent.path)
        agent.write({name: "work"})
        done = agent.call("sh", "-c", f"git add -A && {commit} -qm Work && {submit}")
        assert [cause["claim"] for cause in json.loads(done.stdout)["causes"]] == ["review"]
    for name, agent in agents.items():
        done = agent.call("sh", "-c", merge.replace("BRANCH", name))
        assert done.returncode == (name == "reject"), done.stdout + done.stderr
        assert (owner.path / name).exists() is (name != "reject")
    owner.lands()


def test_agents_take_over_only_once_they_are_enrolled(world):
    clone = world.gated()
    told = data(clone, "init", "--agents")
    assert [argv[4] for argv in told["enrol"]] == ["agent", "judge"]
    assert data(clone, "key")["principal"] == "ada"


def test_the_demo_needs_no_other_program_and_leaves_nothing(tmp_path, home):
    tools, scratch = tmp_path / "bin", tmp_path / "tmp"
    tools.mkdir(), scratch.mkdir(), (home / ".gitconfig").unlink()
    for name in ("git", "sh", "mktemp", "rm", "mkdir", "dirname"):
        (tools / name).symlink_to(shutil.which(name))
    (tools / "git-ranex").symlink_to(Path(sys.executable).with_name("git-ranex"))
    demo = Path(__file__).parents[2] / "examples/demo.sh"
    env = {**os.environ, "PATH": str(tools), "TMPDIR": str(scratch), "GIT_RANEX": "git-ranex"}
    done = subprocess.run([demo], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "no sandbox" in done.stdout
    assert not [*scratch.iterdir(), *home.iterdir()]
    env["GIT_RANEX"] = str(script(tmp_path / "idle/git-ranex", "echo policy PASS"))
    assert subprocess.run([demo], env=env, capture_output=True).returncode == 1


def test_a_clone_that_has_not_pulled_the_gate_writes_no_rival_policy(world):
    owner = world.repository()
    owner.commit({"state.txt": "good"})
    owner.lands("-u", "origin", "main")
    behind = world.clone("behind", hooks=False)
    owner.commit({".ranex/policy.yaml": world.policy()})
    owner.lands()
    assert "kept as it is" in behind.ranex("init", "--command", "ls state.txt").stdout
    behind.git("pull", "--ff-only")


def test_the_steps_after_init_on_a_topic_start_an_empty_remote_with_main(world):
    work = world.repository()
    work.commit({"state.txt": "good"})
    work.git("switch", "-q", "-c", "gate")
    steps = json.loads(work.ranex("init", "--command", "ls state.txt", "--json").stdout)["next"]
    assert "is not committed" in work.ranex("doctor", expect=1).stdout
    for argv in steps:
        work.git(*argv[1:])
    assert world.remote.git("rev-parse", "main") == work.git("rev-parse", "gate")
