"""Reports that pytest and `node --test` write here and now."""

import subprocess
import sys
from typing import NamedTuple

import pytest

from ranex_git.checks.model import Problem
from ranex_git.checks.reports.collect import clear, collect
from ranex_git.policy.model import Report, ReportFormat

from support.programs import need


class Tool(NamedTuple):
    name: str
    format: ReportFormat

    def write(self, folder, stem="a", **tests):
        """Write a test file; each test is `passes`, `fails`, `skipped` or `xfail`."""
        folder.mkdir(parents=True, exist_ok=True)
        if self.name == "pytest":
            lines = [PYTHON[kind].format(name) for name, kind in tests.items()]
            path, head = folder / f"test_{stem}.py", "import pytest"
        else:
            lines = [SCRIPT[kind].replace("NAME", f"test_{name}") for name, kind in tests.items()]
            path, head = folder / f"{stem}.test.js", "const {test} = require('node:test');"
        path.write_text("\n".join([head, *lines, ""]))
        return path

    def run(self, folder):
        if self.name == "pytest":
            argv = [sys.executable, "-B", "-m", "pytest", "--junitxml=report"]
        else:
            argv = [need("node"), "--test", f"--test-reporter={self.format}"]
            argv.append("--test-reporter-destination=report")
        env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        return subprocess.run(argv, cwd=folder, env=env, capture_output=True).returncode

    def collect(self, root, pattern="report", tracked=()):
        return collect(str(root), (Report(self.format, pattern),), tracked.__contains__, str)

    def results(self, folder, **tests):
        self.write(folder, **tests)
        self.run(folder)
        return self.collect(folder)


PYTHON = {
    "passes": "def test_{}(): pass",
    "fails": "def test_{}(): assert False",
    "skipped": "@pytest.mark.skip\ndef test_{}(): pass",
    "xfail": "@pytest.mark.xfail\ndef test_{}(): assert False",
}
SCRIPT = {
    "passes": "test('NAME', () => {});",
    "fails": "test('NAME', () => { throw new Error('not ok 9 - no'); });",
    "skipped": "test('NAME', {skip: true}, () => {});",
    "xfail": "test('NAME', {todo: true}, () => { throw new Error('later'); });",
}
PYTEST = Tool("pytest", ReportFormat.JUNIT)
NODE = [Tool("node", ReportFormat.JUNIT), Tool("node", ReportFormat.TAP)]


@pytest.fixture(params=[PYTEST, *NODE], ids="-".join)
def tool(request):
    return request.param


def last(ids):
    return sorted(each.rpartition("::")[2] for each in ids)


def test_each_outcome_is_told_apart(tool, tmp_path):
    results = tool.results(tmp_path, a="passes", b="fails", c="skipped", d="xfail")
    assert results.problem is None
    assert last(results.ran) == ["test_a", "test_b"]
    assert last(results.failed) == ["test_b"]
    assert last(results.skipped) == ["test_c", "test_d"]


def test_ids_are_the_same_in_another_checkout_but_for_a_deleted_test(tool, tmp_path):
    base = tool.results(tmp_path / "one", a="passes", b="passes", c="fails")
    change = tool.results(tmp_path / "two", c="passes", a="passes")
    assert set(change.ran) < set(base.ran)
    assert last(set(base.ran) - set(change.ran)) == ["test_b"]


def test_a_deletion_is_seen_when_another_package_has_the_same_id(tool, tmp_path):
    for package in ("one", "two"):
        tool.results(tmp_path / package, same="passes", other="passes")
    base = tool.collect(tmp_path, "*/report")
    tool.results(tmp_path / "one", other="passes")
    (gone,) = set(base.ran) - set(tool.collect(tmp_path, "*/report").ran)
    assert gone.startswith("one/report::")
    assert gone.endswith("test_same")


def test_a_deletion_is_seen_when_another_file_has_the_same_name(tool, tmp_path):
    tool.write(tmp_path, "b", same="passes")
    base = tool.results(tmp_path, same="passes", other="passes")
    assert len(set(base.ran) - set(tool.results(tmp_path, other="passes").ran)) == 1


def test_a_run_without_tests_is_empty(tool, tmp_path):
    tool.run(tmp_path)
    assert tool.collect(tmp_path).problem is Problem.EMPTY


def test_a_report_cut_anywhere_before_its_end_does_not_pass(tool, tmp_path):
    assert tool.results(tmp_path, a="passes", b="passes").problem is None
    whole = (tmp_path / "report").read_bytes()
    end = whole.rindex(b"1..2") + 3 if tool.format is ReportFormat.TAP else whole.rindex(b">")
    for size in range(end + 1):
        (tmp_path / "report").write_bytes(whole[:size])
        assert tool.collect(tmp_path).problem is not None, size


@pytest.mark.parametrize(
    ("tracked", "problem"), [((), Problem.MISSING), (("report",), Problem.COMMITTED)]
)
def test_an_old_report_does_not_count(tool, tmp_path, tracked, problem):
    assert tool.results(tmp_path, a="passes").problem is None
    clear(str(tmp_path), (Report(tool.format, "report"),), tracked.__contains__)
    results = tool.collect(tmp_path, tracked=tracked)
    assert (results.problem, results.ran) == (problem, [])
    assert (tmp_path / "report").exists() == bool(tracked)


def test_a_file_that_does_not_load_fails_and_is_not_a_test(tool, tmp_path):
    tool.write(tmp_path, "broken").write_text("this is not (code")
    results = tool.results(tmp_path, a="passes")
    (failure,) = results.failed
    assert "broken" in failure
    assert str(tmp_path) not in failure
    assert failure not in results.ran


def test_pytest_stopped_with_exit_0_is_incomplete(tmp_path):
    stop = "import pytest\ndef test_stop(): pytest.exit('enough', returncode=0)\n"
    PYTEST.write(tmp_path, "b").write_text(stop)
    PYTEST.write(tmp_path, a="passes")
    assert PYTEST.run(tmp_path) == 0
    assert PYTEST.collect(tmp_path).problem is Problem.INCOMPLETE


def test_a_module_that_pytest_skips_is_a_skip(tmp_path):
    PYTEST.write(tmp_path, "b").write_text("import pytest\npytest.importorskip('absent_module')\n")
    assert PYTEST.results(tmp_path, a="passes").skipped == ["pytest::test_b"]


def test_a_pytest_fixture_error_is_a_test_that_failed_once(tmp_path):
    PYTEST.write(tmp_path).write_text(
        "import pytest\n@pytest.fixture\ndef bad():\n  yield\n  raise OSError\n"
        "def test_a(bad): assert False\n"
    )
    PYTEST.run(tmp_path)
    results = PYTEST.collect(tmp_path)
    assert results.ran == results.failed == ["test_a::test_a"]


def test_the_path_of_the_checkout_is_not_part_of_an_id(tmp_path):
    PYTEST.write(tmp_path).write_text(
        "import pytest\n@pytest.mark.parametrize('path', [__file__])\ndef test_a(path): pass\n"
    )
    PYTEST.run(tmp_path)
    assert PYTEST.collect(tmp_path).ran == ["test_a::test_a[test_a.py]"]


@pytest.mark.parametrize("node", NODE, ids="-".join)
@pytest.mark.parametrize("options", ["{}", "{todo: true}"])
def test_node_shows_a_todo_that_has_subtests(node, tmp_path, options):
    source = f"require('node:test')('parent', {options}, t => t.test('child'))"
    node.write(tmp_path).write_text(source)
    assert node.run(tmp_path) == 0
    assert bool(node.collect(tmp_path).skipped) == ("todo" in options)


@pytest.mark.parametrize("node", NODE, ids="-".join)
def test_node_shows_a_nested_skip_and_a_hash_in_a_name(node, tmp_path):
    node.write(tmp_path).write_text(
        "const {describe, it} = require('node:test');\n"
        "describe('outer', () => { it('has # SKIP in it', () => {}); it.skip('inner'); });"
    )
    assert node.run(tmp_path) == 0
    results = node.collect(tmp_path)
    (skipped,) = results.skipped
    assert (results.problem, results.failed) == (None, [])
    assert skipped.startswith("outer::")
    assert "has # SKIP in it" in last(results.ran)
