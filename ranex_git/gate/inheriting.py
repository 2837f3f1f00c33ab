"""Which intent a submission takes when none is named."""

from collections.abc import Iterable

from ranex_git.gate.lineage import change_key, keyed
from ranex_git.gate.reading import Reader
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.records import Binding, Signed, Submission, of_kind
from ranex_git.store import journal
from ranex_git.store.changes import Change

# Names in a worktree's journal. The first two are followed by the intent's id.
ACCEPTED, USED, SUBMITTED = "intent ", "submitted under ", "a submission"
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


def _before_rebase(verdict: Verdict) -> str | None:
    """That of this branch's last submission on an earlier base, unless work under it has landed."""
    repo, question = verdict.ctx.repo, verdict.question
    if question.base is None:
        return None
    walk = verdict.ctx.history.commits("--first-parent", f"-n{MAX_REBASE}", question.base)
    found = _submissions(verdict, branch_keys(verdict, *(one.commit.tree for one in walk[1:])))
    bindings = [record.body.binding for record in sorted(found, key=lambda record: record.time)]
    last = bindings[-1].intent if bindings else None

    def landed(then: Binding) -> bool:
        meant, since = (Change(repo, then.base_tree, t) for t in (then.tree, question.base_tree))
        return bool(repo.objects.resolve(then.tree)) and set(meant.paths) <= set(since.paths)

    return last if last and not any(landed(one) for one in bindings if one.intent == last) else None


def last_submission(verdict: Verdict) -> Submission | None:
    found = of_kind(verdict.evaluation.evidence.records, Submission)
    if not found:
        keys = (*commit_keys(verdict), *branch_keys(verdict, verdict.question.base_tree))
        found = _submissions(verdict, keys)
    target = verdict.question.target
    found.sort(key=lambda record: (record.body.binding.target == target, record.time))
    return found[-1].body if found else None


def _just_accepted(verdict: Verdict) -> str | None:
    """The one intent accepted here since this worktree last submitted, if no other has taken it."""
    pages = journal.pages(verdict.ctx.repo)
    ours = [page for page in pages if page.worktree == verdict.ctx.worktree]
    since = max((page.times.get(SUBMITTED, 0) for page in ours), default=0)
    accepted = {
        blob
        for page in ours
        for name, time in page.times.items()
        if (blob := name.removeprefix(ACCEPTED)) != name and time > since
        if all(other.times.get(USED + blob, 0) < time for other in pages)
    }
    return accepted.pop() if len(accepted) == 1 else None


def intent(verdict: Verdict) -> str | None:
    """That of the change's last submission, or the one just accepted, or else the branch's."""
    last = last_submission(verdict)
    if last and last.binding.intent:
        return last.binding.intent
    if not verdict.decision.holds("in_review", None):
        return None
    return _just_accepted(verdict) or (None if last else _before_rebase(verdict))
