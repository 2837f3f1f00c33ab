"""What the Markdown and HTML pages both show, as plain text that each format escapes."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ranex_git.gate.account import Account, GradeData, IntentData, ReviewData
from ranex_git.gate.sides import short
from ranex_git.render import text

LOG_LINES = 200


class Criterion(NamedTuple):
    id: str
    text: str
    grades: list[tuple[ReviewData, GradeData]]


class Log(NamedTuple):
    claim: str
    title: str
    passed: bool
    lines: list[str]


def facts(told: Account) -> list[tuple[str, str]]:
    subject, policy = told["subject"], told["policy"]
    return [
        ("Target", short(subject["target"])),
        ("Commit", subject["commit"][:7]),
        ("Tree", subject["tree"][:7]),
        ("Base", "already landed" if subject["landed"] else (subject["base"] or "none")[:7]),
        ("Policy", f"{policy['blob'][:7]} from {policy['source']}"),
        ("Gates", ", ".join(told["gates"])),
    ]


def criteria(told: Account, intent: IntentData) -> list[Criterion]:
    """Each criterion, with the grades of the reviews that are about this candidate."""
    grades: dict[str, list[tuple[ReviewData, GradeData]]] = {}
    for review in told["reviews"]:
        about = review["intent"] == intent["id"] and review["standing"] != "other_terms"
        for grade in review["grades"] if about else ():
            grades.setdefault(grade["criterion"], []).append((review, grade))
    return [Criterion(c["id"], c["text"], grades.get(c["id"], [])) for c in intent["criteria"]]


def logs(told: Account, kept: Mapping[str, bytes]) -> Iterator[Log]:
    """The end of each run's log, failures first."""
    runs = [(one["name"], run) for one in told["requirements"] for run in one["runs"]]
    for claim, run in sorted(runs, key=lambda pair: pair[1]["passed"]):
        if run["id"] in kept:
            result = "passed" if run["passed"] else "failed"
            title = f"{result}, run {run['id'][:7]} by {run['signer']}"
            lines = text.log_tail(kept[run["id"]], LOG_LINES)
            yield Log(claim, title, run["passed"], lines or ["(no output)"])
