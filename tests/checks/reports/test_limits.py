"""Reports that are too large, and paths that are not plain files."""

import os

import pytest

from ranex_git.checks.model import Problem
from ranex_git.checks.reports.collect import clear, collect
from ranex_git.checks.reports.listing import MAX_BYTES, MAX_TESTS, MAX_TOKEN, MEGABYTE
from ranex_git.policy.model import Report, ReportFormat

GOOD = '<testsuite name="s"><testcase name="a"/></testsuite>'
REPORTS = (Report(ReportFormat.JUNIT, "out/report.xml"),)


def results(root, tracked=()):
    return collect(str(root), REPORTS, tracked.__contains__, str)


def test_entities_are_refused_before_any_is_expanded(read):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    content = f'<!DOCTYPE t [<!ENTITY e0 "x">{entities}]>' + GOOD.replace('"a"', '"&e12;"')
    assert "has a DTD" in read("junit", content).explanation
    assert read("junit", "<!DOCTYPE testsuite>" + GOOD).problem is None


OVERSIZED = {
    "junit depth": lambda: "<testsuite>" * 1000,
    "junit tag": lambda: f'<testsuite name="{"x" * (MAX_TOKEN + 2 * MEGABYTE)}"/>',
    "junit tests": lambda: "<testsuite>" + '<testcase name="a"/>' * (MAX_TESTS + 1),
    "junit names": lambda: f'<testsuite name="{"x" * MEGABYTE}">' + '<testcase name="a"/>' * 9999,
    "junit kinds": lambda: "<testsuite>" + "".join(f"<e{n}/>" for n in range(20_000)),
    "tap depth": lambda: "".join(" " * depth + "ok\n" for depth in range(1000)),
    "tap line": lambda: "ok " + "x" * (MAX_TOKEN + MEGABYTE),
    "tap names": lambda: "    ok\n" * 9999 + "ok " + "x" * MEGABYTE,
    "sarif depth": lambda: "[" * 500_000,
    "sarif values": lambda: "[" + "0," * 3_000_000,
}


@pytest.mark.parametrize("case", OVERSIZED)
def test_a_report_past_a_limit_is_refused(read, case):
    assert read(case.split()[0], OVERSIZED[case]()).problem is Problem.OVERSIZED


@pytest.fixture
def report(tmp_path):
    """Where the report belongs, in a checkout that `clear` has prepared."""
    (tmp_path / "checkout").mkdir()
    clear(str(tmp_path / "checkout"), REPORTS, lambda path: False)
    return tmp_path / "checkout" / "out" / "report.xml"


def test_a_large_file_is_refused_unread(report):
    report.write_text(GOOD)
    assert results(report.parents[1]).problem is None
    os.truncate(report, MAX_BYTES + 1)
    assert results(report.parents[1])[:4] == ([], [], [], Problem.OVERSIZED)


def test_a_pipe_is_not_waited_for(report):
    os.mkfifo(report)
    assert results(report.parents[1]).problem is Problem.UNREADABLE


def test_a_link_to_a_committed_report_is_a_committed_report(report):
    root = report.parents[1]
    (root / "saved.xml").write_text(GOOD)
    report.symlink_to("../saved.xml")
    assert results(root).problem is None
    assert results(root, tracked=("saved.xml",)).problem is Problem.COMMITTED


def test_nothing_outside_the_checkout_is_read_or_removed(report, tmp_path):
    (tmp_path / "report.xml").write_text(GOOD)
    report.parent.rmdir()
    report.parent.symlink_to(tmp_path)
    clear(str(report.parents[1]), REPORTS, lambda path: False)
    assert (tmp_path / "report.xml").exists()
    assert results(report.parents[1]).problem is Problem.UNREADABLE
