"""A 10,000-file change with 50 criteria and 5 reviewers"""

import json
from pathlib import Path

from suite.projects import Project, spread
from suite.timing import compare, ratio

JUDGES = [f"judge{number}" for number in range(5)]


def measure(folder: Path) -> None:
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
