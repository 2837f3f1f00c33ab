"""Reviews: a 10,000-file change with 50 criteria and 5 reviewers, and a history of landings"""

import json
from pathlib import Path

from suite.projects import Project, spread
from suite.timing import compare, ratio

JUDGES = [f"judge{number}" for number in range(5)]


def _large_change(folder: Path) -> None:
    files = spread(10_000)
    plain = Project(folder / "plain", files)
    judged = Project(folder / "judged", files, signers=JUDGES, review={"by": JUDGES, "count": 5})
    for project in plain, judged:
        project.commits([{path: text + "changed = True\n" for path, text in files.items()}])
    plain.git("ranex", "run")
    criteria = {f"c{number}": f"Criterion {number} holds." for number in range(50)}
    intent = folder / "intent.json"
    intent.write_text(json.dumps({"title": "Large", "scope": ["src/**"], "criteria": criteria}))
    judged.git("ranex", "intent", "accept", str(intent), "--key", judged.key(JUDGES[0]))
    judged.git("ranex", "submit", "--intent", str(intent))
    paths = iter(list(files)[::40])  # no two citations name the same file
    for judge in JUDGES:
        cite = {name: ["claim:tests", f"{next(paths)}:2"] for name in criteria}
        grades = [{"id": name, "result": "PASS", "evidence": cite[name]} for name in criteria]
        answer = json.dumps({"criteria": grades, "checked": list(files)})
        judged.git("ranex", "review", "--from", "-", "--key", judged.key(judge), input=answer)
    without, with_review = compare(
        {"verdict": plain.ranex("verdict"), "verdict, reviewed": judged.ranex("verdict")}
    ).values()
    ratio("reviewed / plain", with_review.seconds / without.seconds, 3)
    ratio("lines that `explain` prints", len(judged.git("ranex", "explain").splitlines()))


def _reviewed(folder: Path, count: int) -> Project:
    """Each landing has an intent. The last ten are not pushed yet."""
    refs = ["refs/heads/main", "refs/tags/*"]
    project = Project(folder, spread(200), signers=["judge"], review={"by": ["judge"]}, refs=refs)
    intent, judge = folder / "intent.json", ("--key", project.key("judge"))
    intent.write_text(json.dumps({"title": "Edit", "scope": ["a"], "criteria": {"done": "Done."}}))
    project.git("ranex", "intent", "accept", str(intent), *judge)
    grade = {"id": "done", "result": "PASS", "evidence": ["claim:tests"]}
    answer = json.dumps({"criteria": [grade], "checked": ["a"]})
    for number in range(count):
        if number == count - 10:
            project.publish()
        project.commits([{"a": str(number)}])
        project.git("ranex", "submit", "--base", "HEAD~", "--intent", str(intent))
        project.git("ranex", "review", "--base", "HEAD~", "--from", "-", *judge, input=answer)
    return project


def measure(folder: Path) -> None:
    _large_change(folder)
    small, large = (_reviewed(folder / str(count), count) for count in (25, 250))
    for name, args in {
        "verdict, 10 unpushed landings": ("verdict",),
        "verdict, tag of an old commit": ("verdict", "origin/main~", "--target", "refs/tags/v1"),
        "log of every landing": ("log", "-n1000", "main"),
    }.items():
        works = {f"{name}, 25": small.ranex(*args), f"{name}, 250": large.ranex(*args)}
        first, second = compare(works, rounds=9).values()
        ratio("large / small", second.seconds / first.seconds)
