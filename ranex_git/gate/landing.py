"""The commit that `git ranex merge` would land, and the queue that callers take turns in."""

import os
from collections.abc import Callable
from typing import NamedTuple

from ranex_git.errors import RanexError
from ranex_git.gate import selecting, sides
from ranex_git.gate.asking import ask
from ranex_git.gate.context import Context
from ranex_git.gate.question import Question
from ranex_git.store import merging
from ranex_git.store.locks import Lock


class Proposal(NamedTuple):
    old: str  # the target's tip
    head: str  # the branch's tip
    question: Question | None  # None: the target already has the branch


def queue(ctx: Context, waiting: Callable[[], None]) -> Lock:
    return Lock(os.path.join(ctx.repo.state_dir, "merge.lock"), waiting)


def _squashed(ctx: Context, old: str, head: str) -> tuple[str, dict[str, str]]:
    """Its message and author. Every author stays named, so none of them can approve it."""
    commits = ctx.history.authorship(old, head)
    people = list(dict.fromkeys(person for commit in commits for person in commit.people))
    bodies = ctx.repo.git.text(
        *("rev-list", "--reverse", "--no-merges", "--no-commit-header", "--format=%B"),
        *(head, f"^{old}", "--"),
    )
    trailers = "".join(f"Co-authored-by: {name} <{email}>\n" for name, email in people[1:])
    message = f"{bodies.strip() or 'Squash'}\n\n{trailers}".strip() + "\n"
    if not commits:
        return message, {}
    (name, email), date = people[0], commits[0].date
    return message, {"GIT_AUTHOR_NAME": name, "GIT_AUTHOR_EMAIL": email, "GIT_AUTHOR_DATE": date}


def propose(ctx: Context, branch: str, target: str | None, squash: bool) -> Proposal:
    repo, side = ctx.repo, sides.own(ctx)
    ref = selecting.full_ref(ctx, target) if target else side.branch
    if target and sides.short(ref) != sides.short(target):
        raise RanexError(f"merge lands on a local branch, and {target} is not one", "name that one")
    tip, head = side.tip(ref), repo.commit(branch).id
    if tip is None:
        raise RanexError(
            f"there is no local branch {sides.short(ref)} to merge into",
            f"git branch {sides.short(ref)} REMOTE/{sides.short(ref)}",
        )
    old = tip.commit
    if ctx.history.merge_base(old, head) == head:
        return Proposal(old, head, None)
    commit = head
    # A fast-forward past a merge of the target would take its landings off the first-parent line.
    if squash or not ctx.history.on_first_parents(head, old):
        tree = merging.merged_tree(repo, old, head)
        if squash and tree == ctx.objects.commit(old).tree:
            return Proposal(old, head, None)
        plain: tuple[str, dict[str, str]] = (f"Merge {branch} into {tip.name}\n", {})
        message, author = _squashed(ctx, old, head) if squash else plain
        parents = (old,) if squash else (old, head)
        signed = bool(repo.flag("commit.gpgsign"))
        commit = merging.commit_tree(repo, tree, parents, message, author, signed).id
    return Proposal(old, head, selecting.with_selector(ctx, ask(ctx, side, commit, ref), head))
