"""Logs, replays and audits, as data for `--json` and pages, and as lines for a terminal."""

from collections.abc import Iterator
from enum import StrEnum
from typing import TypedDict

from ranex_git.gate.audit import Audit, Landing
from ranex_git.gate.recorded import Recorded
from ranex_git.gate.replay import Answer, Replay, known_causes
from ranex_git.gate.sides import short
from ranex_git.kernel.evaluate import Cause, Outcome
from ranex_git.render.oneline import CauseData, cause_data, cause_words
from ranex_git.render.text import Style
from ranex_git.store.history import Listed
from ranex_git.text import plural, printable


class Flag(StrEnum):
    """Why an audit points at a commit."""

    UNSPANNED = "unspanned"
    NO_REPLAY = "no replay"
    DISPUTED = "disputed"
    RECOVERY = "recovery"


class RecordedData(TypedDict):
    outcome: str
    causes: list[CauseData]
    digest: str
    time: str
    worktree: str
    target: str
    base: str | None
    basis: str


class ReplayData(TypedDict):
    answer: str
    stands: bool
    problem: str
    recorded: RecordedData | None
    outcome: str | None  # today's, from the same inputs


class CommitData(TypedDict):
    commit: str
    tree: str
    time: int
    subject: str


class LandingData(CommitData):
    commits: int
    replay: ReplayData
    signers: list[str]
    judged: bool
    recovery: bool
    basis: str | None
    since: list[CauseData]  # what would block it with all that is known today


class AuditData(TypedDict):
    target: str
    clean: bool
    commits: int
    landings: list[LandingData]
    unspanned: list[CommitData]


def recorded_data(old: Recorded) -> RecordedData:
    causes = known_causes(old)
    unknown = any(cause is Cause.UNCLASSIFIED for _, cause in causes)
    outcome = old.decided["outcome"]
    return {
        "outcome": Outcome.NOT_PROVEN.value if unknown and outcome == Outcome.PASS else outcome,
        "causes": cause_data(causes),
        "digest": old.digest,
        "time": old.time,
        "worktree": old.worktree,
        "target": old.question.target,
        "base": old.question.base,
        "basis": old.question.basis.value,
    }


def recorded_line(old: RecordedData) -> str:
    causes = f" ({cause_words(old['causes'])})" if old["causes"] else ""
    where = f"{short(old['target'])} on {(old['base'] or 'no base')[:7]}"
    return printable(
        f"{old['outcome']}{causes} for {where}, {old['time'][:19]}Z, {old['digest'][:19]}"
    )


def replay_data(again: Replay) -> ReplayData:
    return {
        "answer": again.answer.value,
        "stands": again.stands,
        "problem": again.problem,
        "recorded": recorded_data(again.recorded) if again.recorded else None,
        "outcome": again.verdict.outcome.value if again.verdict else None,
    }


def replay_sentence(again: ReplayData) -> str:
    decides = "the same" if again["stands"] else str(again["outcome"])
    return {
        Answer.SAME: "same",
        Answer.RECORD_CHANGED: f"the record changed: {again['problem']}",
        Answer.EVALUATOR_CHANGED: f"the evaluator changed: it now decides {decides}",
        Answer.UNAVAILABLE: f"cannot replay here: {again['problem']}",
    }[Answer(again["answer"])]


def replay_line(again: ReplayData) -> str:
    old = again["recorded"]
    return (f"{recorded_line(old)}: " if old else "") + printable(replay_sentence(again))


def _commit(listed: Listed) -> CommitData:
    commit = listed.commit
    return {
        "commit": commit.id,
        "tree": commit.tree,
        "time": listed.time,
        "subject": listed.subject,
    }


def _landing(landing: Landing) -> LandingData:
    verdict = landing.replay.verdict
    basis = verdict.terms.requirements.basis.value if verdict else None
    records = verdict.evaluation.evidence.records if verdict else ()
    return {
        **_commit(landing.tip),
        "commits": len(landing.spans),
        "replay": replay_data(landing.replay),
        "signers": sorted({record.signer for record in records}),
        "judged": verdict is not None and verdict.decision.judged,
        "recovery": basis == "recovery",
        "basis": basis,
        "since": cause_data(landing.since.decision.causes) if landing.since else [],
    }


def audit_data(audit: Audit) -> AuditData:
    return {
        "target": audit.target,
        "clean": audit.clean,
        "commits": len(audit.commits),
        "landings": list(map(_landing, audit.landings)),
        "unspanned": list(map(_commit, audit.unspanned)),
    }


def audit_summary(audit: AuditData) -> str:
    good = sum(landing["replay"]["stands"] for landing in audit["landings"])
    bad = len(audit["landings"]) - good
    return printable(
        f"{short(audit['target'])}: {plural(audit['commits'], 'commit')}, {plural(good, 'landing')}"
        f" replayed, {len(audit['unspanned'])} unspanned, {plural(bad, 'verdict')} not replaying"
    )


def flags(landing: LandingData) -> Iterator[tuple[Flag, str]]:
    if not landing["replay"]["stands"]:
        yield Flag.NO_REPLAY, replay_sentence(landing["replay"])
    if landing["recovery"]:
        yield Flag.RECOVERY, "its policy was admitted by ranex.recover"
    if landing["since"]:
        yield Flag.DISPUTED, f"today: {cause_words(landing['since'])}"


def flagged(audit: AuditData) -> list[tuple[Flag, CommitData, str]]:
    """What needs attention and why, oldest first."""
    rows: list[tuple[Flag, CommitData, str]] = [
        (flag, landing, why) for landing in audit["landings"] for flag, why in flags(landing)
    ]
    rows += ((Flag.UNSPANNED, one, "no recorded landing spans it") for one in audit["unspanned"])
    return sorted(rows, key=lambda row: row[1]["time"])


def audit_lines(audit: AuditData, style: Style) -> list[str]:
    """Only what needs attention, then the totals."""
    lines = [
        f"{style.paint(flag, 9)}  {one['commit'][:7]}  " + printable(f"{one['subject']} ({why})")
        for flag, one, why in flagged(audit)
    ]
    return [*lines, audit_summary(audit)]
