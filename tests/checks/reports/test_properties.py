from xml.sax.saxutils import quoteattr

import pytest
from fuzz.files import assert_well_formed
from hypothesis import given
from hypothesis import strategies as st

NAMES = st.sampled_from(["a", "a #2", "b"]) | st.text(
    st.characters(categories=("L", "N", "P", "S")), min_size=1
)
CASES = st.lists(st.tuples(NAMES, st.sampled_from(["passed", "failure", "skipped"])), min_size=1)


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
