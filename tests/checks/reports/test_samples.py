"""Reports that other projects' tools wrote, kept beside the checkout."""

import json
from collections import Counter
from pathlib import Path

import pytest

from ranex_git.checks.model import Problem
from ranex_git.checks.reports import sarif

from support.programs import unavailable

SAMPLES = Path(__file__).resolve().parents[4] / "shared" / "reports"
INDEX = SAMPLES / "expected.json"
EXPECTED = json.loads(INDEX.read_text()) if INDEX.exists() else {}
# The samples that are marked ambiguous, and how each is read.
AMBIGUOUS = {
    # pytest leaves a nameless case when it is interrupted, so such a report never passes.
    "junit/no-attributes.xml": {"incomplete": True},
    # Its root declares 173 tests and lists 2. Tools count differently, so the cases decide.
    "junit/xunit-bom.xml": {},
    # A suppression counts if it is accepted or has no status, and not if under review or rejected.
    "sarif/suppressions.sarif": {},
    # TODO is an expected failure, which is a skip.
    "tap/todo.tap": {},
    # `ok-no number` is taken as a point. The plan is wrong either way.
    "tap/plan-mismatch.tap": {},
    # Points at every depth count, or a skipped subtest would hide under its parent.
    "tap/subtests.tap": {"passed": 4},
}
# Failures that stand in for a file or package that did not load, and so are not tests that ran.
STAND_INS = {
    "junit/jest-suite-failed-to-run.xml": 2,
    "junit/go-junit-report-build-failed.xml": 3,
    "junit/gotestsum.xml": 1,
}


@pytest.mark.parametrize("name", EXPECTED or [None])
def test_a_sample_gives_its_expected_counts(read, name):
    if name is None:
        unavailable(f"{INDEX} is missing")
    expected = EXPECTED[name] | AMBIGUOUS.get(name, {})
    assert name in AMBIGUOUS or "ambiguous" not in expected["note"].lower()
    format, content = name.partition("/")[0], (SAMPLES / name).read_bytes()
    results = read(format, content)
    assert (results.problem is not None) == expected["incomplete"], results.explanation
    if format == "sarif":
        runs = json.loads(content)["runs"]
        levels = Counter(level for run in runs for _, level in sarif.findings(run))
        assert len(results.failed) == expected["errors"]
        assert levels["warning"] == expected["warnings"]
        assert levels["note"] == expected["notes"]
        assert levels["suppressed"] == expected["suppressed"]
    elif expected["passed"] is None:
        assert results.problem is Problem.UNREADABLE
    else:
        assert len(results.ran) == expected["passed"] + expected["failed"] - STAND_INS.get(name, 0)
        assert len(results.failed) == expected["failed"] + expected.get("suite_errors", 0)
        assert len(results.skipped) == expected["skipped"]
