"""Exit 0 is not enough, with real pytest and real `node --test`."""

import pytest

from support.gating import GOOD, cause, proven
from support.programs import need
from support.suites import PYTEST

KEPT = "import pytest\ndef test_kept(): pass\n"
GUARD = "def test_guard(): pass\n"
NODE = "const test = require('node:test');\ntest('kept', () => {});\n"


def lost(clone, how):
    """The tests that the commit is blocked for."""
    clone.ranex("run", expect=1)
    found = cause(clone)
    assert found["cause"] == "failed" and "exit" not in found["detail"]
    (name,) = found["detail"][how]
    assert name in clone.blocked()
    return name


def test_pytest_skipped_expected_to_fail_deleted_and_deselected(world):
    clone = world.gated(world.policy({"tests": PYTEST}), {"test_it.py": KEPT + GUARD})
    failing = "def test_guard(): assert False\n"
    for how, files in (
        ("skipped", {"test_it.py": f"{KEPT}@pytest.mark.skip\n{failing}"}),
        ("skipped", {"test_it.py": f"{KEPT}@pytest.mark.xfail\n{failing}"}),
        ("vanished", {"test_it.py": KEPT}),
        ("vanished", {"test_it.py": KEPT + failing, "pytest.ini": "[pytest]\naddopts = -k kept\n"}),
    ):
        clone.commit(files)
        assert lost(clone, how).endswith("test_guard")
    clone.commit({"pytest.ini": None})
    done = clone.ranex("run", expect=1, env={"PYTEST_ADDOPTS": "-k kept"})
    assert "failed: test_it::test_guard" in done.stdout
    proven(clone, {"test_it.py": KEPT + GUARD + "def test_new(): pass\n"})
    assert "passed 3 tests" in clone.lands()


@pytest.mark.parametrize("form", ["junit", "tap"])
def test_node_skipped_to_do_and_deleted(world, form):
    need("node")
    run = f"node --test --test-reporter={form} --test-reporter-destination=report"
    whole = {"it.test.js": NODE + "test('guard', () => {});\n"}
    clone = world.gated(world.policy({"tests": {"run": run, "report": {form: "report"}}}), whole)
    for how, guard in (
        ("skipped", "test.skip('guard', () => {});"),
        ("skipped", "test.todo('guard');"),
        ("vanished", ""),
    ):
        clone.commit({"it.test.js": NODE + guard})
        assert lost(clone, how).endswith("guard")
    proven(clone, {**whole, **GOOD})
    assert "passed 2 tests" in clone.lands()


def test_a_test_with_the_same_id_in_another_package_hides_no_deletion(world):
    run = "for p in a b; do (cd $p && python -m pytest -q --junitxml=report.xml) || exit; done"
    claim = PYTEST | {"run": run, "report": {"junit": "*/report.xml"}}
    files = {"a/test_it.py": KEPT + GUARD, "b/test_it.py": KEPT + GUARD}
    clone = world.gated(world.policy({"tests": claim}), files)
    clone.commit({"b/test_it.py": KEPT})
    assert lost(clone, "vanished").startswith("b/")
    proven(clone, {**files, **GOOD})
    clone.lands()


def test_a_report_that_proves_nothing(world):
    whole = '<testsuite tests="1"><testcase classname="c" name="t"/></testsuite>'
    claim = {"run": "sh test.sh", "report": {"junit": "out/report.xml"}, "keep": ["out"]}

    def writing(report):
        return {"test.sh": f"mkdir -p out; printf '{report}' > out/report.xml"}

    clone = world.gated(world.policy({"tests": claim}), writing(whole))
    clone.ranex("run")
    for problems, files in (
        ({"missing"}, {"test.sh": ""}),  # the last run's report is in a kept folder
        ({"empty"}, writing("<testsuites/>")),
        ({"empty", "incomplete", "unreadable"}, writing("")),
        ({"incomplete", "unreadable"}, writing(whole[:-5])),
        ({"committed"}, {"test.sh": "", "out/report.xml": whole}),
    ):
        clone.commit(files)
        clone.ranex("run", expect=1)
        assert cause(clone)["detail"]["report"] in problems
    assert "committed file" in clone.blocked()
    proven(clone, {**writing(whole), "out/report.xml": None, **GOOD})
    clone.lands()
