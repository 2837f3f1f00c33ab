import json
from xml.sax.saxutils import quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st

SEEDS = {
    "junit": b'<testsuites><testsuite name="s" tests="2"><testcase classname="c" name="a"/>'
    b'<testcase name="b"><failure message="m"/><skipped/></testcase></testsuite></testsuites>',
    "tap": b"TAP version 14\n1..2\n    ok 1 - b # SKIP\n    1..1\nok 1 - a\n"
    b"not ok 2 - c.js\n  ---\n  exitCode: 1\n  ...\n",
    "sarif": b'{"version":"2.1.0","runs":[{"tool":{"driver":{"rules":[{"id":"R"}]}},'
    b'"invocations":[{"executionSuccessful":true}],"results":[{"ruleId":"R","ruleIndex":0,'
    b'"level":"error","suppressions":[],"locations":[{"physicalLocation":'
    b'{"artifactLocation":{"uri":"a"},"region":{"startLine":1}}}]}]}]}',
}
NAMES = st.sampled_from(["a", "a #2", "b"]) | st.text(
    st.characters(categories=("L", "N", "P", "S")), min_size=1
)
CASES = st.lists(st.tuples(NAMES, st.sampled_from(["passed", "failure", "skipped"])), min_size=1)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=3,
)


def assert_well_formed(results):
    for ids in (results.ran + results.skipped, results.failed):
        assert len(set(ids)) == len(ids)
        assert all(each and each.isprintable() for each in ids)
    assert bool(results.explanation) == (results.problem is not None)
    assert results.explanation.isprintable()


def junit(cases):
    body = "".join(f"<testcase name={quoteattr(name)}><{kind}/></testcase>" for name, kind in cases)
    return f"<testsuite>{body}</testsuite>"


def tap(cases):
    forms = {"passed": "ok - {}", "failure": "not ok - {}", "skipped": "ok - {} # SKIP"}
    lines = (forms[kind].format(n.replace("\\", "\\\\").replace("#", "\\#")) for n, kind in cases)
    return "\n".join([*lines, f"1..{len(cases)}"])


@pytest.mark.parametrize("write", [junit, tap])
@given(cases=CASES, data=st.data())
def test_every_case_is_counted_once_in_any_order(read, write, cases, data):
    results = read(write.__name__, write(cases))
    kinds = [kind for _, kind in cases]
    assert_well_formed(results)
    assert results.problem is None
    assert len(results.failed) == kinds.count("failure")
    assert len(results.skipped) == kinds.count("skipped")
    assert len(results.ran) == len(cases) - len(results.skipped)
    shuffled = read(write.__name__, write(data.draw(st.permutations(cases))))
    assert list(map(set, shuffled[:3])) == list(map(set, results[:3]))


@pytest.mark.parametrize("format", SEEDS)
@given(data=st.data())
def test_a_damaged_report_gives_results_or_a_problem(read, format, data):
    content = bytearray(SEEDS[format])
    for _ in range(data.draw(st.integers(1, 3))):
        start, source = (data.draw(st.integers(0, len(content))) for _ in range(2))
        patch = data.draw(st.binary(max_size=4) | st.just(bytes(content[source : source + 30])))
        content[start : start + data.draw(st.integers(0, 20))] = patch
    assert_well_formed(read(format, bytes(content)))


def slots(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


@given(data=st.data(), value=JSON)
def test_sarif_with_any_value_anywhere_gives_results_or_a_problem(read, data, value):
    log = json.loads(SEEDS["sarif"])
    places = list(slots(log))
    parent, key = places[data.draw(st.integers(0, len(places) - 1))]
    parent[key] = value
    assert_well_formed(read("sarif", json.dumps(log)))
