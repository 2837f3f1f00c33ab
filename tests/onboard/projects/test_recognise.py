import json
import subprocess

import pytest
import yaml

from ranex_git.checks.reports.collect import collect
from ranex_git.errors import RanexError
from ranex_git.onboard.projects import recognise
from ranex_git.policy import load

from support.programs import need

PYTHON = {"pyproject.toml": '[project]\nname = "x"\n', "tests/test_a.py": ""}


def package(test, **scripts):
    return {"package.json": json.dumps({"scripts": {"test": test, **scripts}})}


def python(more):
    return PYTHON | {"pyproject.toml": PYTHON["pyproject.toml"] + more}


@pytest.fixture
def repository(world):
    return world.repository()


@pytest.fixture
def propose(world, repository):
    """Commit files, and give the proposals as the claims of a valid policy."""

    def propose(files):
        repository.commit(files)
        found = {each.name: each.definition for each in recognise(str(repository.path))}
        content = yaml.safe_dump(world.policy(found)).encode()
        return load.build(load.parse(content, "policy", None)).claims if found else {}

    return propose


@pytest.mark.parametrize(
    "files",
    [
        {"README": ""},
        {"pyproject.toml": "[tool.pytest.ini_options]\n", "x.py": ""},
        package('echo "Error: no test specified" && exit 1'),
        package("jest || true"),
        package("npm run unit", unit="exit 0"),
        {"Makefile": "test:\n\t@echo none\n"},
        {"Makefile": "test:\n\t-./run\n"},
    ],
)
def test_nothing_is_proposed_without_a_check_that_can_fail(propose, files):
    assert propose(files) == {}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (python('[project.optional-dependencies]\ntest = ["a"]\n'), "-e '.[test]'"),
        (python('[dependency-groups]\ndev = ["pytest"]\n'), "--group dev"),
        (PYTHON | {"requirements/tests.txt": ""}, "-r requirements/tests.txt"),
        (PYTHON | {"tox.ini": "[testenv]\ndeps =\n a>1\n py27: b\n"}, "'a>1' pytest"),
        (PYTHON | {"x.egg-info/PKG-INFO": ""}, "egg_base"),
        (PYTHON | {"uv.lock": ""}, "uv sync --locked"),
        ({"tests.py": "from unittest import TestCase"}, "python_files=test*.py"),
        (package("jest") | {"pnpm-lock.yaml": ""}, "pnpm install --frozen-lockfile"),
        (package("vitest") | {"yarn.lock": "\n__metadata:"}, "yarn install --immutable"),
        (package("nyc npm run a", a="mocha"), "--require"),
        (package("NODE_OPTIONS=-a jest"), "npm test -- --reporters=default"),
    ],
)
def test_the_claim_follows_the_project(propose, files, expected):
    if "uv.lock" in files:
        need("uv")
    claim = propose(files)["tests"]
    assert expected in claim.setup[-1] + claim.run[-1]
    assert claim.reports
    assert not claim.history


def test_a_version_from_tags_needs_history(propose):
    assert propose(python("[tool.setuptools_scm]\n"))["tests"].history


def test_an_ignored_lock_file_is_not_relied_on(propose):
    files = package("mocha") | {"package-lock.json": "{}", ".gitignore": "package-lock.json"}
    assert "npm ci" not in propose(files)["tests"].setup[-1]
    assert "npm ci" in propose({".gitignore": None})["tests"].setup[-1]


def test_languages_get_their_own_claims_and_a_fixer_is_no_lint(propose):
    files = python("[tool.ruff]\n") | package("mocha", lint="eslint --fix .")
    assert set(propose(files)) == {"python-tests", "node-tests", "lint"}


def test_a_broken_manifest_is_named(propose):
    with pytest.raises(RanexError, match=r"cannot read package\.json"):
        propose({"package.json": "{"})


NODE = "require('node:test')('a', () => require('assert')(%s))"
GO = 'package x\nimport "testing"\nfunc TestA(t *testing.T) { if !%s { t.Fail() } }\n'
CARGO = {"Cargo.toml": '[package]\nname = "x"\nversion = "0.1.0"\n'}


@pytest.mark.parametrize(
    ("program", "files", "path", "source"),
    [
        ("npm", package("node --test"), "a.test.js", NODE),
        ("npm", package("node --test --test-reporter=dot a.js && true"), "a.js", NODE),
        ("cargo", CARGO, "src/lib.rs", "#[test] fn a() { assert!(%s) }"),
        ("make", {"Makefile": "test:\n\tsh test/a.sh\n"}, "test/a.sh", "%s"),
    ],
    ids=["node", "node-own-reporter", "cargo", "make"],
)
def test_a_proposal_passes_and_can_fail(propose, repository, program, files, path, source):
    need(program)
    for value in ("true", "false"):
        claim = propose(files | {path: source % value})["tests"]
        if claim.setup:
            subprocess.run(claim.setup, cwd=repository.path, check=True)
        code = subprocess.run(claim.run, cwd=repository.path).returncode
        assert (code == 0) == (value == "true")
        assert not repository.git("status", "--short", "--untracked-files=no")
        results = collect(str(repository.path), claim.reports, lambda path: False, str)
        assert (results.problem, len(results.ran)) == (None, program == "npm")
        repository.git("clean", "-qfdx")


def gate(repository, files):
    need("npm")
    repository.commit(files)
    said = repository.ranex("init", "--no-trial").stdout
    repository.commit()
    repository.ranex("run")
    repository.lands()
    return said


@pytest.mark.parametrize("flags", ["", "--test-reporter=dot "], ids=["plain", "own reporter"])
def test_a_claim_follows_its_script_as_that_changes(repository, flags):
    script = f"node --test {flags}a.js && true"
    gate(repository, package(script) | {"a.js": NODE % "true"})
    repository.commit(package(script.replace("a.js", "a.js b.js")) | {"b.js": NODE % "false"})
    repository.ranex("run", expect=1)
    repository.commit(package(f"node --test {flags}a.js b.js") | {"b.js": NODE % "true"})
    repository.ranex("run")


@pytest.mark.parametrize("test", ["test.skip('b')", "", "test('b', {todo: 1}, t => t.test('c'))"])
def test_a_skip_in_the_second_node_command_is_seen(repository, test):
    files = package("npm run a && npm run b", a="node --test a.js", b="node --test b.js")
    start = "const test = require('node:test'); test('x', () => {});"
    files |= {"a.js": NODE % "true", "b.js": start + "test('b', t => t.test('c'))"}
    assert "unseen" not in gate(repository, files)
    repository.commit({"b.js": start + test})
    assert "b" in repository.ranex("run", expect=1).stdout.partition("failed  tests")[2]


@pytest.mark.parametrize(
    ("runner", "version", "command"),
    [("jest", "29", "jest"), ("mocha", "10", "mocha"), ("vitest", "2", "vitest run --globals")],
)
def test_every_start_of_a_runner_is_reported_as_the_script_changes(
    repository, runner, version, command
):
    def scripted(test):
        manifest = {"scripts": {"test": test}, "devDependencies": {runner: version}}
        return {"package.json": json.dumps(manifest), ".gitignore": "node_modules"}

    gate(repository, scripted(f"{command} a.test.js") | {"a.test.js": "it('a', () => {})"})
    both = scripted(f"{command} b.test.js && {command} a.test.js && node -e 0")
    repository.commit(both | {"b.test.js": "it('b', () => {}); it.skip('late', () => {})"})
    assert "late" in repository.ranex("run", expect=1).stdout.partition("skipped:")[2]
    repository.commit({"b.test.js": "it('b', () => {})"})
    assert "passed 2 tests" in repository.ranex("run").stdout


def test_init_says_when_a_report_covers_only_part_of_a_script(repository):
    repository.commit(package("jest && mocha"))
    assert (
        "skips in its other test commands go unseen"
        in repository.ranex("init", "--no-trial").stdout
    )


def test_go_is_tested_only_where_it_has_tests(propose):
    assert set(propose({"go.mod": "module x\n", "x.go": "package x\n"})) == {"build"}
    assert "go test -count=1" in propose({"x_test.go": GO % "true"})["tests"].run[-1]


def test_a_kept_environment_does_not_hide_a_dropped_dependency(repository):
    tests = {"tests/test_a.py": "import six\ndef test_a(): assert six.PY3\n"}
    repository.commit(tests | {"requirements.txt": "six\n"})
    repository.ranex("init", "--no-trial")
    repository.commit()
    repository.ranex("run")
    repository.commit({"README": "A second run keeps the environment."})
    assert not json.loads(repository.ranex("run", "--json").stdout)["requirements"][0]["runs"][0][
        "fresh"
    ]
    repository.commit({"requirements.txt": ""})
    repository.ranex("run", expect=1)
