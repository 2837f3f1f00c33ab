"""Recorded verdicts (`schemas/recorded.schema.json`). They are never an input to a verdict."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from ranex_git import canonical, schema
from ranex_git.errors import RanexError
from ranex_git.gate import filing, sides
from ranex_git.gate.account import findings
from ranex_git.gate.context import Context
from ranex_git.gate.question import Question
from ranex_git.gate.verdict import Decided, Past, Verdict
from ranex_git.kernel.evaluate import RULES_DIGEST, Outcome
from ranex_git.kernel.inputs import Basis
from ranex_git.kernel.proof import as_data
from ranex_git.kernel.records import Update
from ranex_git.store.notes import VERDICTS, Notes

_ASKED = (
    *("commit", "tree", "base", "base_tree", "target"),
    *("branch", "policy", "basis", "landed", "update"),
)


class Recorded(NamedTuple):
    question: Question
    past: Past
    decided: Decided
    rules: str
    digest: str
    worktree: str
    time: str
    proof: object
    target_at: str | None  # where the target was known to be, when it was recorded

    @property
    def passed(self) -> bool:
        return self.decided["outcome"] == Outcome.PASS


def _target_at(ctx: Context, target: str) -> str | None:
    repo = ctx.repo
    if not target.startswith(sides.HEADS):
        return None
    with suppress(RanexError):  # several remotes, and none of them is marked
        remote = sides.default_remote(repo)
        return repo.ref(sides.tracking_ref(remote, target) if remote else target)
    return None


def _encode(verdict: Verdict) -> bytes:
    question = verdict.question
    asked: dict[str, Any] = {field: getattr(question, field) for field in _ASKED}
    asked["update"] = question.update and question.update._asdict()
    return canonical.dumps(
        {
            "version": 1,
            "time": filing.now(),
            "worktree": verdict.ctx.worktree,
            "question": asked,
            "target_at": _target_at(verdict.ctx, question.target),
            **verdict.decided,
            "causes": findings(verdict),
            "lines": verdict.reader.pins,
            "lineage": {name: seen for name, seen in verdict.lineage.seen.items() if seen},
            "rules": RULES_DIGEST,
            "digest": verdict.digest,
            "proof": as_data(verdict.decision.proof),
        }
    )


def decode(line: bytes) -> Recorded | None:
    data: Any = canonical.loads(line)
    if not schema.conforms(data, "recorded"):
        return None
    asked = data["question"]
    update = asked["update"] and Update(**asked["update"])
    fields: dict[str, Any] = {**asked, "basis": Basis(asked["basis"]), "update": update}
    decided: Decided = {
        "outcome": data["outcome"],
        "causes": [(found["claim"], found["cause"]) for found in data["causes"]],
        "self_approval": data["self_approval"],
        "judged": data["judged"],
    }
    return Recorded(
        Question(**fields),
        Past(data["lines"], data["lineage"]),
        decided,
        *(data[field] for field in ("rules", "digest", "worktree", "time", "proof", "target_at")),
    )


def on_tree(verdicts: Notes, tree: str) -> list[Recorded | None]:
    """Oldest first. None stands for a line that is no verdict of this tree."""
    found = (decode(line) for line in sorted(verdicts.lines(tree)))
    here = [old if old and old.question.tree == tree else None for old in found]
    return sorted(here, key=lambda old: old.time if old else "")


def record(ctx: Context, verdicts: Iterable[Verdict]) -> None:
    """Save each, unless this worktree already recorded the same for that commit."""
    notes, new = ctx.notes(VERDICTS), {}
    for verdict in verdicts:
        tree, digest = verdict.question.tree, verdict.digest
        lines = (line for line in notes.lines(tree) if digest.encode() in line)
        known = {
            (old.worktree, old.digest, old.question.commit) for old in map(decode, lines) if old
        }
        if (ctx.worktree, digest, verdict.question.commit) not in known:
            new[digest] = filing.Filing(digest, _encode(verdict), (tree,), tree, VERDICTS)
    filing.save(ctx, list(new.values()))
