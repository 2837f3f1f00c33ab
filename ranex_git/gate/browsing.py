"""Looking at many commits, or at all that is stored about one."""

from collections.abc import Iterator

from ranex_git.errors import RanexError
from ranex_git.gate import selecting
from ranex_git.gate.asking import ask
from ranex_git.gate.context import Context
from ranex_git.gate.question import Question
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.records import Run, of_kind
from ranex_git.store import journal
from ranex_git.store.history import Listed


def questions(
    ctx: Context, choice: selecting.Choice, most: int | None
) -> Iterator[tuple[Listed, Question | RanexError]]:
    """A question for each commit of a range, newest first, all against the same target."""
    if choice.merged or choice.staged:
        raise RanexError("--merged and --index take one revision, not a range")
    if not selecting.is_range(choice.rev):
        ctx.repo.commit(choice.rev)
    limit = () if most is None else (f"-n{most}",)
    listed = ctx.history.commits(*limit, "--end-of-options", choice.rev)
    if not listed:
        return
    side, target = selecting.situate(ctx, choice, listed[0].commit.id)
    for tip in filter(None, {side.tip(side.branch), side.tip(target)}):
        ctx.history.prepare(tip.commit, [one.commit for one in listed])
    words = selecting.options(ctx, choice)
    stack = selecting.unpushed(ctx, choice, side, ask(ctx, side, listed[0].commit.id, target))
    for one in listed:
        commit = one.commit.id
        try:
            question = (stack and stack.question(commit)) or ask(ctx, side, commit, target)
            yield one, question._replace(selector=(commit, *words))
        except RanexError as error:
            yield one, error  # such as a commit from before the first policy


def logs(verdict: Verdict) -> dict[str, bytes]:
    """The log of each run that any worktree of this clone still has, by the run's id."""
    repo = verdict.ctx.repo
    pages = journal.pages(repo)
    runs = of_kind(verdict.evaluation.evidence.records, Run)
    found = ((run.id, journal.read(repo, pages, f"logs/{run.id}")) for run in runs)
    return {record: log for record, log in found if log is not None}
