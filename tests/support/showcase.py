"""A small team's repository, with a reporting check, an intent and a judge."""

import json
from xml.sax.saxutils import quoteattr

from support.world import CHECK

INTENT = {
    "title": "Rate-limit logins",
    "criteria": {
        "lockout": "The sixth failed login within a minute is refused.",
        "reset": "A successful login clears the counter.",
    },
}
TESTS = {
    "run": "cat output.txt && cp cases.xml report.xml && ! grep -q '<failure' report.xml",
    "report": {"junit": "report.xml"},
}
OLD_TESTS = [f"test_login_{number}" for number in range(40)]


def junit(passed=(), failed=(), skipped=()):
    kinds = {"": passed, "<failure/>": failed, "<skipped/>": skipped}
    cases = [
        f"<testcase name={quoteattr(name)}>{inside}</testcase>"
        for inside, names in kinds.items()
        for name in names
    ]
    return f"<testsuite>{''.join(cases)}</testsuite>"


def team(world):
    """A clone whose base has passed. The agent submits, ci runs, and the judge reviews."""
    policy = world.policy(
        {"lint": {"run": CHECK}, "tests": TESTS},
        signers=("maintainer", "agent", "ci", "judge"),
        review={"by": ["judge", "maintainer"]},
    )
    policy["roles"] = {"owners": ["maintainer"]}
    files = {"cases.xml": junit(OLD_TESTS), "output.txt": "40 passed\n"}
    clone = world.gated(policy, files, hooks=False)
    clone.ranex("run", key="ci")
    clone.git("switch", "-qc", "topic")
    return clone


def submit(clone, files, intent=INTENT, **commit):
    path = clone.world.root / "intent.json"
    path.write_text(json.dumps(intent, ensure_ascii=False))
    clone.commit(files, **commit)
    clone.ranex("intent", "accept", path, key="maintainer")
    clone.ranex("run", key="ci", expect=None)
    clone.ranex("submit", "--intent", path, key="agent", expect=None)


def review(clone, *criteria, key="judge", **answer):
    answer = json.dumps({"checked": ["**"], "criteria": criteria, **answer})
    done = clone.ranex("review", "--from", "-", input=answer, key=key, expect=None)
    assert done.returncode != 2, done.stderr


def grade(criterion, result, *evidence, **more):
    return {"id": criterion, "result": result, "evidence": evidence, **more}


def story(clone):
    """Take one change through each outcome, and yield each as the clone reaches it."""
    code = {"src/limit.py": "count = 0\n" * 60}
    output = "E   assert 200 == 429\n1 failed, 40 passed in 0.31s\n"
    cases = junit(OLD_TESTS, failed=["test_sixth_login"])
    submit(clone, {**code, "cases.xml": cases, "output.txt": output})
    yield "FAIL"
    submit(clone, {"cases.xml": junit([*OLD_TESTS, "test_sixth_login"]), "output.txt": "41 passed"})
    lockout = grade("lockout", "PASS", "claim:tests", "src/limit.py:40")
    review(clone, lockout, grade("reset", "NOT_PROVEN", comment="No test logs in after a failure."))
    yield "NOT_PROVEN"
    submit(clone, {"cases.xml": junit([*OLD_TESTS, "test_sixth_login", "test_reset"])})
    review(clone, lockout, grade("reset", "PASS", "claim:tests", "src/limit.py:52"))
    yield "PASS"
