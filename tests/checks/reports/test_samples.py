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
READ_DIFFERENTLY = {
    "junit/no-attributes.xml": {"incomplete": True},  # nameless cases never pass
    "tap/subtests.tap": {"passed": 4},  # points at every depth count
}


@pytest.mark.parametrize("name", EXPECTED or [None])
def test_a_sample_gives_its_expected_counts(read, name):
    if name is None:
        unavailable(f"{INDEX} is missing")
    expected = EXPECTED[name] | READ_DIFFERENTLY.get(name, {})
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
        assert len(results.ran) == expected["passed"] + expected["failed"]
        assert len(results.failed) == expected["failed"] + expected.get("suite_errors", 0)
        assert len(results.skipped) == expected["skipped"]
