"""Targets for the files that people and their tools write: reports, policies and answers."""

import json
import tempfile
from functools import cache, partial
from pathlib import Path

import yaml
from fuzz.damage import Target

from ranex_git import documents, schema
from ranex_git.checks.reports.collect import collect
from ranex_git.errors import RanexError
from ranex_git.policy import load
from ranex_git.policy.model import Report, ReportFormat
from ranex_git.records import sshsig

from support.records import edwards, software

MAIN = "refs/heads/main"
REPORTS = [
    b'<testsuites><testsuite name="s" tests="2"><testcase classname="c" name="a"/>'
    b'<testcase name="b"><failure message="m"/><skipped/></testcase></testsuite></testsuites>',
    b'<?xml version="1.0" encoding="utf-8"?><testsuite name="pytest" errors="0" skipped="1">'
    b'<testcase name="a" status="run"/><testcase name="a"><skipped type="todo"/></testcase>'
    b"</testsuite>",
    b"TAP version 14\n1..2\n    ok 1 - b # SKIP\n    1..1\nok 1 - a\n"
    b"not ok 2 - c.js\n  ---\n  exitCode: 1\n  ...\n",
    b"# Subtest: a\nok 1 - a \\# b {\n    ok 1 # time=1\n    1..1\n}\n1..1\n",
    b'{"version":"2.1.0","runs":[{"tool":{"driver":{"rules":[{"id":"R"}]}},'
    b'"invocations":[{"executionSuccessful":true}],"results":[{"ruleId":"R","ruleIndex":0,'
    b'"level":"error","suppressions":[],"locations":[{"physicalLocation":'
    b'{"artifactLocation":{"uri":"a"},"region":{"startLine":1}}}]}]}]}',
    b'{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"d"},"extensions":[{"name":"e","rules":'
    b'[{"id":"R","defaultConfiguration":{"level":"error"}}]}]},"invocations":[{'
    b'"ruleConfigurationOverrides":[{"descriptor":{"id":"R"},"configuration":{"enabled":true}}]}],'
    b'"artifacts":[{"location":{"uri":"a%20b"}}],"results":[{"kind":"fail","provenance":'
    b'{"invocationIndex":0},"rule":{"index":0,"toolComponent":{"index":0}},"locations":'
    b'[{"physicalLocation":{"artifactLocation":{"index":0}}}]}]}]}',
]
REPORT_WORDS = (b"<error/>", b"<testsuite>", b"</testsuite>", b'<testcase name="a">', b"&#10;")
REPORT_WORDS += (b"<!DOCTYPE a>", b"not ", b"\nok\n", b"# TODO", b"\nBail out!", b"\x1b[0m")
YAML_WORDS = (b"&a ", b"*a", b"<<: ", b"---\n", b"!%ff ", b"null", b"- ", b"? ", b"\xff\xfe")
POLICY = """\
version: 1
principals:
  ada: {keys: ["%s"], emails: [Ada@Example.com]}
  bob: {keys: ["%s"]}
roles: {owners: [ada], all: &all [ada, bob]}
claims:
  tests: {run: [a], report: {tap: a}, env: [A, B=c], by: *all, timeout: 1, inputs: [src]}
  lint: {run: make, keep: [.venv], network: false}
gates:
  main:
    refs: [refs/heads/main, "refs/tags/v*"]
    require: [tests, lint]
    review: {by: [all], count: 1}
    protect: {"a/**": [ada]}
"""
ANSWER = {
    "criteria": [{"id": "clé", "result": "PASS", "evidence": ["claim:tests", "src/a.py:4"]}],
    "checked": ["src/**"],
    "not_checked": [],
    "comment": "Très bien \U0001f600",
}


def assert_well_formed(results):
    for ids in (results.ran + results.skipped, results.failed):
        assert len(set(ids)) == len(ids)
        assert all(each and each.isprintable() for each in ids)
    assert bool(results.explanation) == (results.problem is not None)
    assert results.explanation.isprintable()


@cache
def _folder():
    return tempfile.TemporaryDirectory()


def _read(format, content):
    path = Path(_folder().name, "report")
    path.unlink(missing_ok=True)
    path.write_bytes(content)
    return collect(_folder().name, (Report(format, "report"),), lambda path: False, str)


def _report(content):
    format = ReportFormat({b"<": "junit", b"{": "sarif"}.get(content[:1], "tap"))
    results = _read(format, content)
    assert_well_formed(results)
    if results.problem is None and format is not ReportFormat.SARIF:
        assert results.ran or results.skipped
    return results.problem is None


def _document(read, kind, content):
    try:
        data = read(content)
    except RanexError as error:
        assert error.message.startswith("a:")
        assert error.message.isprintable()
        assert error.fix
        return False
    assert schema.conforms(data, kind)
    assert read(json.dumps(data, ensure_ascii=False).encode()) == data
    return True


def _policy(content):
    data = load.parse(content, "a", MAIN)
    policy = load.build(data)
    assert policy.owners and policy.gates_for(MAIN)
    assert all(gate.require or gate.review for gate in policy.gates)
    assert all(set(gate.require) <= policy.claims.keys() for gate in policy.gates)
    return data


def _both_syntaxes(text):
    return [text.encode(), json.dumps(yaml.safe_load(text), indent="\t").encode()]


def _policy_seeds():
    keys = tuple(sshsig.public_line(software(edwards(seed)).public) for seed in (1, 2))
    return _both_syntaxes(POLICY % keys)


TARGETS = {
    "reports": Target(_report, lambda: REPORTS, REPORT_WORDS),
    "policies": Target(partial(_document, _policy, "policy"), _policy_seeds, YAML_WORDS),
    "answers": Target(
        partial(_document, lambda content: documents.load(content, "a", "answer"), "answer"),
        lambda: _both_syntaxes(yaml.safe_dump(ANSWER, allow_unicode=True)),
        YAML_WORDS,
    ),
}
