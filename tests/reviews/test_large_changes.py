"""A large change still gets a small proof and small records."""

import json

from support.reviewing import answer, detail, review, submit_intent, team

REVIEWERS = ["bob", "eve", "ada", "ci", "sam"]


def size(node):
    return 1 + sum(map(size, node["children"]))


def add_files(work, paths):
    blob = work.git("hash-object", "-w", "--stdin", input="1\n")
    rows = "".join(f"100644 {blob}\t{path}\n" for path in paths)
    work.git("update-index", "--index-info", input=rows)
    work.git("commit", "-qm", "Many files")


def test_ten_thousand_files_fifty_criteria_and_five_reviewers(world):
    rules = world.policy(
        {"tests": {"run": "test -e state.txt", "inputs": ["state.txt"]}},
        ["dev", *REVIEWERS],
        review={"by": REVIEWERS, "count": 5},
    )
    work = team(world, rules)
    paths = [f"src/{n // 100}/{n}.py" for n in range(10_000)]
    add_files(work, paths)
    criteria = {f"c{n}": f"Criterion {n} holds." for n in range(50)}
    submit_intent(work, {"title": "Rename it all", "scope": ["src/**"], "criteria": criteria})

    def readable(verdict):
        assert size(verdict["proof"]) < 200
        assert len(json.dumps(verdict["causes"])) < 2000
        assert len(work.ranex("explain", expect=None).stdout.splitlines()) < 200

    for key in REVIEWERS[:-1]:
        review(work, {**answer(criteria), "checked": [*paths, "src/limit.py"]}, key=key)
    verdict = review(work, {**answer(criteria, ()), "checked": paths[:10]}, key="sam")
    assert detail(verdict)["counts"] == {"criteria": 50, "unchecked": 9991}
    readable(verdict)
    verdict = review(work, answer(criteria), key="sam")
    assert verdict["outcome"] == "PASS"
    readable(verdict)
    assert max(map(len, work.note())) < 20_000
