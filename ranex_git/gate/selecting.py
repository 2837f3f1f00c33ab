"""From a command's arguments to a question, and back."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from ranex_git.errors import RanexError
from ranex_git.gate import sides
from ranex_git.gate.asking import ask, ask_update
from ranex_git.gate.context import Context, InvalidPolicy
from ranex_git.gate.question import Question
from ranex_git.gate.sides import HEADS, TAGS, Side, Tip
from ranex_git.gate.stacks import Stack
from ranex_git.gate.terms import terms_for
from ranex_git.gate.verdict import Verdict
from ranex_git.store import merging


class Choice(NamedTuple):
    rev: str = "HEAD"
    target: str | None = None
    base: str | None = None
    merged: bool = False
    staged: bool = False


def is_range(revisions: str) -> bool:
    return ".." in revisions and not revisions.startswith(":/")


def _named(ctx: Context, name: str) -> tuple[str | None, str]:
    """The remote that a target names, as `upstream/main` does, and the target's full name."""
    repo = ctx.repo
    if repo.git.attempt("check-ref-format", HEADS + name).code:
        raise RanexError(f"the target {name!r} is not a ref's name", "a revision goes in --base")
    if name.startswith("refs/") and not name.startswith("refs/remotes/"):
        return None, name
    tracking = "refs/remotes/" + name.removeprefix("refs/remotes/")
    for remote in repo.remotes:
        prefix = sides.tracking_ref(remote, "")
        if tracking.startswith(prefix) and (repo.ref(tracking) or not repo.ref(HEADS + name)):
            return remote, HEADS + (repo.symbolic(tracking) or tracking).removeprefix(prefix)
    is_tag = repo.ref(TAGS + name) and not repo.ref(HEADS + name)
    return None, (TAGS if is_tag else HEADS) + name


def full_ref(ctx: Context, name: str) -> str:
    return _named(ctx, name)[1]


def _aim(ctx: Context, name: str | None, default: Callable[[Context], Side]) -> tuple[Side, str]:
    remote, target = (None, None) if name is None else _named(ctx, name)
    side = sides.remote_side(ctx, remote) if remote else default(ctx)
    return side, target or side.branch


def _predates_name(ctx: Context, base: str, branch: str) -> bool:
    """In a recovery it is the branch's own policy that lacks the name."""
    blob = None if "ranex.recover" in ctx.repo.config else ctx.policy_blob(base)
    with suppress(InvalidPolicy):
        return blob is not None and not ctx.policy(blob, None).gates_for(branch)
    return False


def situate(ctx: Context, choice: Choice, commit: str) -> tuple[Side, str]:
    """The target's side, and the target."""
    side, target = _aim(ctx, choice.target, partial(sides.usual, candidate=commit))
    if choice.base is None:
        return side, target
    base = ctx.repo.commit(choice.base).id
    if target == side.branch and not ctx.policy_blob(base):
        tip = side.tip(target)
        if tip and ctx.policy_blob(tip.commit):  # or the candidate's own policy would apply
            message = f"the base {choice.base} has no policy, and {tip.name} has one"
            raise RanexError(message, f"leave out --base, or rebase onto {tip.name}")
    if target == side.branch and _predates_name(ctx, base, target):
        message = f"the policy at {choice.base} has no gate for {sides.short(target)}"
        raise RanexError(message, "if it had another name then: git -c ranex.branch=NAME ranex ...")
    return side.at(target, Tip(base, choice.base)), target


def merged_into(ctx: Context, tip: str, commit: str) -> str:
    """A commit with the tree that merging would give."""
    base = ctx.history.merge_base(tip, commit)
    if base in (tip, commit):
        return commit if base == tip else tip
    return merging.stand_in(ctx.repo, merging.merged_tree(ctx.repo, tip, commit), (tip, commit)).id


def _in_index(ctx: Context, choice: Choice) -> Question:
    repo = ctx.repo
    if choice.merged or choice.rev != "HEAD":
        raise RanexError("--index judges what is staged, so it takes no revision and no --merged")
    head = repo.commit("HEAD").id
    commit = merging.stand_in(repo, merging.index_tree(repo), (head, *merging.incoming(repo))).id
    side, target = situate(ctx, choice, commit)
    branch = repo.symbolic("HEAD")
    if branch and not choice.target and not choice.base:
        side, target = side.at(branch, Tip(head, sides.short(branch))), branch
    return ask(ctx, side, commit, target)


def options(ctx: Context, choice: Choice) -> list[str]:
    words = ["--target", choice.target] if choice.target else []
    return [*words, "--base", ctx.repo.commit(choice.base).id] if choice.base else words


def unpushed(ctx: Context, choice: Choice, side: Side, question: Question) -> Stack | None:
    """The local policy branch's landings up to a commit, where a push would take them singly."""
    base, commit = question.base, question.commit
    if choice.base or question.target != question.branch or base is None or base == commit:
        return None
    if ctx.objects.commit(commit).parents == (base,):
        return None
    local = ctx.repo.ref(question.target)
    if local is None or local == base:
        return None
    asked = terms_for(ctx, question).requirements
    if not (asked.reviews or asked.protected) or not ctx.history.contains(local, commit):
        return None
    whole = Verdict(ctx, question)
    with suppress(RanexError):  # a broken commit on the way leaves them one change, which blocks
        return None if whole.passed else Stack(side, whole, base)
    return None


def select(ctx: Context, choice: Choice) -> Question:
    words = options(ctx, choice)
    if choice.staged:
        return _in_index(ctx, choice)._replace(selector=("--index", *words))
    commit = ctx.repo.commit(choice.rev).id
    words, head = (words, commit) if choice.rev == "HEAD" else ([commit, *words], None)
    side, target = situate(ctx, choice, commit)
    if choice.merged:
        tip = side.tip(target) or side.tip(side.branch)
        commit = merged_into(ctx, tip.commit, commit) if tip else commit
        words.append("--merged")
    question = ask(ctx, side, commit, target)
    if stack := unpushed(ctx, choice, side, question):
        below = stack.below()
        question = (stack.question(commit) or question)._replace(
            below=below and below._replace(selector=(below.commit,))
        )
    elif not choice.base and (tip := side.tip(target)) and tip.name == sides.short(target):
        ahead = question.base and sides.default_remote(ctx.repo)
        question = question._replace(unshared=bool(ahead))
    return question._replace(selector=tuple(words), head=head)


def select_update(ctx: Context, choice: Choice, old: str | None, delete: bool) -> Question:
    """The question that a forced push of the choice, or a deletion of its target, would raise."""
    new = None if delete else ctx.repo.commit(choice.rev).id
    side, target = _aim(ctx, choice.target, sides.authority)
    tip = Tip(ctx.repo.commit(old).id, old[:12]) if old else side.tip(target)
    if tip is None:
        raise RanexError(f"it is not known where {target} is", "say so with --old")
    side = side.at(target, tip) if target.startswith(HEADS) else side
    question = ask_update(ctx, side, target, tip.commit, new)
    return question._replace(selector=(question.commit, "--target", target))


def select_span(
    ctx: Context, revisions: str | None, named: str | None
) -> tuple[Side, str, str, str | None]:
    """The side, the target, and the two ends of `OLD..NEW`, of a tip, or of the whole target."""
    side, target = _aim(ctx, named, sides.authority)
    if revisions is None:
        tip = side.tip(target)
        if tip is None:
            fix = side.fetch if target == side.branch else "check the name, or fetch it"
            raise RanexError(f"{target} cannot be found", fix)
        return side, target, tip.commit, None
    old, dots, new = revisions.rpartition("..")
    start = ctx.repo.commit(old or "HEAD").id if dots else None
    return side, target, ctx.repo.commit(new or "HEAD").id, start


def with_selector(ctx: Context, question: Question, merging_in: str | None = None) -> Question:
    """Give a hook's question the fewest arguments that put the same one to a command."""
    commit = merging_in or question.commit
    rev = "HEAD" if ctx.objects.resolve("HEAD") == commit else commit
    target = None if question.target == question.branch else question.target
    plain = Choice(rev, target, merged=merging_in is not None)
    for choice in (plain, plain._replace(base=question.base)):
        with suppress(RanexError):
            found = select(ctx, choice)
            same = ("tree", "base_tree", "policy", "landed")
            if all(getattr(found, field) == getattr(question, field) for field in same):
                return question._replace(
                    selector=found.selector, head=found.head, unshared=found.unshared
                )
    return question._replace(selector=(commit, *(("--target", target) if target else ())))
