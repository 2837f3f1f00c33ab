"""Which intent a submission takes when none is named."""

from ranex_git.gate.lineage import change_key, keyed
from ranex_git.gate.reading import Reader
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.records import Submission, of_kind
from ranex_git.store import journal

# Names in a worktree's journal. The first is followed by the intent's id.
ACCEPTED, SUBMITTED = "intent ", "a submission"


def commit_keys(verdict: Verdict) -> list[str]:
    """One for each commit of the change, newest first. They survive an amend and a rebase."""
    question = verdict.question
    rows = verdict.ctx.repo.git.text(
        *("rev-list", "--no-merges", "--no-commit-header", "--format=%ae %at %s"),
        *(question.commit, *([f"^{question.base}"] if question.base else []), "--"),
    ).splitlines()
    return [change_key("commit", question.target, row) for row in keyed(rows)]


def branch_keys(verdict: Verdict) -> list[str]:
    """For work that is redone or reworded here, on the same branch and base."""
    ctx, question = verdict.ctx, verdict.question
    branch = ctx.repo.symbolic("HEAD")
    if not branch or ctx.repo.ref(branch) != question.commit:
        return []
    return [change_key("branch", question.target, question.base_tree, ctx.worktree, branch)]


def last_submission(verdict: Verdict) -> Submission | None:
    found = of_kind(verdict.evaluation.evidence.records, Submission)
    if not found:
        reader = Reader(verdict.notes, verdict.terms.door)
        keys = (*commit_keys(verdict), *branch_keys(verdict))
        found = of_kind([record for key in keys for record in reader.at(key).records], Submission)
    target = verdict.question.target
    found.sort(key=lambda record: (record.body.binding.target == target, record.time))
    return found[-1].body if found else None


def _just_accepted(verdict: Verdict) -> str | None:
    """The one intent accepted in this worktree since it last submitted anything."""
    pages = journal.pages(verdict.ctx.repo, verdict.ctx.worktree)
    since = max((page.times.get(SUBMITTED, 0) for page in pages), default=0)
    accepted = {
        name.removeprefix(ACCEPTED)
        for page in pages
        for name, time in page.times.items()
        if name.startswith(ACCEPTED) and time > since
    }
    return accepted.pop() if len(accepted) == 1 else None


def intent(verdict: Verdict) -> str | None:
    """That of the change's last submission, or else the one just accepted."""
    last = last_submission(verdict)
    if last and last.binding.intent:
        return last.binding.intent
    return _just_accepted(verdict) if verdict.decision.holds("in_review", None) else None
