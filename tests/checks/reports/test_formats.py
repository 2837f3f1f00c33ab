"""What the formats allow, beyond what the tools at hand write."""

import json

import pytest

from ranex_git.checks.model import Problem


def suite(cases, header='name="s"'):
    return f"<testsuites><testsuite {header}>{cases}</testsuite></testsuites>"


def sarif(*results, level="warning", **run):
    rules = [{"id": "R1", "defaultConfiguration": {"level": level}}]
    run = {"tool": {"driver": {"name": "t", "rules": rules}}, "results": results, **run}
    return json.dumps({"version": "2.1.0", "runs": [run]})


def test_the_worst_attempt_of_a_retried_test_wins(read):
    attempts = '<testcase classname="m" name="a"/>' * 2
    failure = '<testcase classname="m" name="a"><failure/></testcase>'
    assert read("junit", suite(attempts, 'name="pytest"'))[:3] == (["m::a"], [], [])
    assert read("junit", suite(failure + attempts, 'name="pytest"'))[:3] == (["m::a"], ["m::a"], [])


def test_a_skip_does_not_take_the_id_of_a_namesake_that_ran(read):
    results = read("junit", suite('<testcase name="a"><skipped/></testcase><testcase name="a"/>'))
    assert (results.ran, results.skipped) == (["s::a"], ["s::a #2"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_xml_is_read_in_its_declared_encoding_and_namespace(read, encoding):
    body = '<j:testsuite xmlns:j="urn:j" name="s"><j:testcase name="é"/></j:testsuite>'
    content = f'<?xml version="1.0" encoding="{encoding}"?>{body}'.encode(encoding)
    assert read("junit", content)[:4] == (["s::é"], [], [], None)


@pytest.mark.parametrize(("count", "problem"), [(0, None), (1, Problem.INCOMPLETE)])
def test_a_failure_that_only_the_header_shows_does_not_pass(read, count, problem):
    assert read("junit", suite('<testcase name="a"/>', f'failures="{count}"')).problem is problem


def test_a_failing_test_that_is_named_like_a_file_still_ran(read):
    case = '<testcase classname="fixtures" name="a.js"><failure message="no"/></testcase>'
    assert read("junit", suite(case)).ran == ["s::fixtures::a.js"]


def test_ids_are_scrubbed_before_they_are_escaped_or_cut(read):
    secret = "top\tsecret" * 60
    name = secret.replace("\t", "&#9;")
    content = suite(f'<testcase name="{name}&#10;"/>')
    assert read("junit", content, lambda text: text.replace(secret, "***")).ran == ["s::***\\n"]


def test_long_names_that_differ_in_the_middle_stay_apart(read):
    cases = "".join(f'<testcase name="{"x" * 500}{n}{"x" * 500}"/>' for n in "ab")
    first, second = read("junit", suite(cases)).ran
    assert first != second
    assert len(first) == len(second) <= 400


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("1..2\nok 1\nok 2\n", None),
        ("ok 2\r\nnoise\r\nok 1\r\n1..2\r\n", None),
        ("1..1\n\x1b[32mok\x1b[0m 1\n", None),
        ("1..1\nok 1\n  ---\n  log: |\n    not ok 2\n    Bail out!\n  ...\n", None),
        ("TAP version 13\n1..1\nok 1\nTAP version 13\n1..1\nok 1\n", None),
        ("1..2\nok 1\n", Problem.INCOMPLETE),
        ("1..2\nok 1\nok 1\n", Problem.INCOMPLETE),
        ("1..2\nok 1\nok 3\n", Problem.INCOMPLETE),
        ("1..1\nok 1\nBail out!\n", Problem.INCOMPLETE),
        ("1..1\nok 1\n  ---\n  a: b\n", Problem.INCOMPLETE),
        ("1..1\n    1..2\n    ok 1\nok 1\n", Problem.INCOMPLETE),
        ("TAP version 13\n1..2\nok 1\nTAP version 13\n1..1\nok 1\n", Problem.INCOMPLETE),
        ("1..0 # SKIP no database\n", Problem.EMPTY),
    ],
)
def test_tap_must_be_complete(read, content, problem):
    results = read("tap", content)
    assert (results.problem, results.failed) == (problem, [])


@pytest.mark.parametrize(
    "content",
    [
        "1..1\n    not ok 1 - b\n    1..1\nok 1 - a\n",
        "1..1\nok 1 - a {\n    1..1\n    not ok b\n}\n",
    ],
)
def test_a_failed_subtest_counts_under_a_parent_that_passed(read, content):
    assert read("tap", content).failed == ["a::b"]


@pytest.mark.parametrize(
    ("content", "blocks"),
    [
        (sarif({"ruleId": "R1"}), False),
        (sarif({"ruleId": "R1"}, level="error"), True),
        (sarif({"rule": {"index": 0}}, level="error"), True),
        (sarif({"ruleId": "R1", "level": "note"}, level="error"), False),
        (sarif({"ruleId": "R1", "kind": "pass"}, level="error"), False),
        (sarif({"ruleId": "R1", "suppressions": [{"kind": "inSource"}]}, level="error"), False),
        (sarif({"ruleId": "R1", "suppressions": [{"status": "rejected"}]}, level="error"), True),
    ],
)
def test_a_sarif_error_blocks_unless_it_is_suppressed(read, content, blocks):
    assert read("sarif", content)[:4] == ([], ["R1"] if blocks else [], [], None)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (sarif({"ruleIndex": float("nan")}, level="error"), "not an integer"),
        (sarif({"level": "fatal"}), "not a level"),
        (sarif(invocations=[{"executionSuccessful": False}]), "tool failed"),
        (sarif()[:-1], "cut short"),
        ('{"version": "2.1.0", "runs": []}', "no runs"),
    ],
)
def test_sarif_that_cannot_be_believed_names_the_cause(read, content, cause):
    assert cause in read("sarif", content).explanation
