"""Which intent a submission takes when none is named."""

from collections.abc import Iterable

from ranex_git.gate.lineage import change_key, keyed
from ranex_git.gate.reading import Reader
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.records import Signed, Submission, of_kind
from ranex_git.store import journal
from ranex_git.store.changes import Change

# Names in a worktree's journal. The first is followed by the intent's id.
ACCEPTED, SUBMITTED = "intent ", "a submission"
MAX_REBASE = 100  # commits that the base may have moved by


def commit_keys(verdict: Verdict) -> list[str]:
    """One for each commit of the change, newest first. They survive an amend and a rebase."""
    question = verdict.question
    rows = verdict.ctx.repo.git.text(
        *("rev-list", "--no-merges", "--no-commit-header", "--format=%ae %at %s"),
        *(question.commit, *([f"^{question.base}"] if question.base else []), "--"),
    ).splitlines()
    return [change_key("commit", question.target, row) for row in keyed(rows)]


def branch_keys(verdict: Verdict, *base_trees: str) -> list[str]:
    """For work that is redone or reworded here, on the same branch, from each of these bases."""
    ctx, question = verdict.ctx, verdict.question
    branch = ctx.repo.symbolic("HEAD")
    if not branch or ctx.repo.ref(branch) != question.commit:
        return []
    return [change_key("branch", question.target, t, ctx.worktree, branch) for t in base_trees]


def _submissions(verdict: Verdict, keys: Iterable[str]) -> list[Signed[Submission]]:
    reader = Reader(verdict.notes, verdict.terms.door)
    return of_kind([record for key in keys for record in reader.at(key).records], Submission)


def _before_rebase(verdict: Verdict) -> list[Signed[Submission]]:
    """This branch's last submission on an earlier base, unless that work has landed since."""
    repo, question = verdict.ctx.repo, verdict.question
    if question.base is None or not verdict.decision.holds("in_review", None):
        return []
    walk = verdict.ctx.history.commits("--first-parent", f"-n{MAX_REBASE}", question.base)
    found = _submissions(verdict, branch_keys(verdict, *(one.commit.tree for one in walk[1:])))
    last = max(found, key=lambda record: record.time, default=None)
    if last is None or not repo.objects.resolve(last.body.binding.tree):
        return []
    then = last.body.binding
    meant, landed = (Change(repo, then.base_tree, t).paths for t in (then.tree, question.base_tree))
    return [last] if set(meant) - set(landed) else []


def last_submission(verdict: Verdict) -> Submission | None:
    found = of_kind(verdict.evaluation.evidence.records, Submission)
    if not found:
        keys = (*commit_keys(verdict), *branch_keys(verdict, verdict.question.base_tree))
        found = _submissions(verdict, keys) or _before_rebase(verdict)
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
