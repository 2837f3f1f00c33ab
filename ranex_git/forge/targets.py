"""The target as the forge has it now, and what a pull request would land on it."""

import os
import re
from typing import NamedTuple

from ranex_git.errors import RanexError
from ranex_git.forge import contexts
from ranex_git.forge.model import Pull
from ranex_git.gate import pushes, sides
from ranex_git.gate.asking import ask
from ranex_git.gate.context import Context
from ranex_git.gate.question import Question, gated
from ranex_git.gate.selecting import merged_into
from ranex_git.gate.sides import HEADS, Side, short
from ranex_git.gate.verdict import Verdict
from ranex_git.policy.model import PATH
from ranex_git.store import transport
from ranex_git.store.repository import Repository

FETCH = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")


class Target(NamedTuple):
    ctx: Context
    side: Side
    ref: str
    tip: str
    contexts: list[str]


class Proposal(NamedTuple):
    target: Target
    question: Question  # about all that would land
    stacked: bool  # other changes are queued between the target and this one


def _fetch(repo: Repository, remote: str, what: str, *refspecs: str) -> None:
    deepen = ["--unshallow"] * repo.shallow
    result = repo.git.attempt(*FETCH, *deepen, "--refmap=", "--", remote, *refspecs)
    if result.code:
        fix = "check that it is pushed, and that git can read the remote"
        raise transport.failure(f"fetch {what} from", remote, result, fix)


def _policy_branch(repo: Repository, remote: str) -> str:
    """A CI checkout does not know the remote's default branch, so the remote is asked."""
    if "ranex.branch" not in repo.config:
        result = repo.git.attempt("ls-remote", "--symref", "--", remote, "HEAD")
        if result.code:
            raise transport.failure("reach", remote, result, "check that git can read it")
        if match := re.match(r"ref: (refs/heads/\S+)\tHEAD\n", os.fsdecode(result.out)):
            return match[1]
    return sides.policy_branch(repo, remote)


def fetched(repo: Repository, remote: str, ref: str | None) -> Target:
    """Local branches and earlier fetches have no say."""
    branch = _policy_branch(repo, remote)
    ref = ref or branch
    if not ref.startswith(HEADS) or repo.git.attempt("check-ref-format", ref).code:
        raise RanexError(f"{ref} is not a branch", "name the pull request's target with --target")
    refs = dict.fromkeys((branch, ref))
    refspecs = (f"+{one}:{sides.tracking_ref(remote, one)}" for one in refs)
    _fetch(repo, remote, " and ".join(map(short, refs)), *refspecs)
    ctx = Context()  # the repository may have stopped being shallow
    side = sides.remote_side(ctx, remote)._replace(branch=branch)
    tip, main = (ctx.repo.commit(sides.tracking_ref(remote, one)).id for one in (ref, branch))
    if not ctx.policy_blob(main):
        message = f"{short(branch)} has no {PATH}, and a pull request cannot bring its own"
        raise RanexError(message, "land the policy first, then require the status")
    policy = ctx.policy(gated(ctx, side, None, ref).blob, branch)
    return Target(ctx, side, ref, tip, contexts.names(policy, ref, branch))


def _onto(target: Target, base: str | None) -> str:
    """`base` may put other changes ahead of this one. It never stands in for the target."""
    contains = target.ctx.history.contains
    commit = target.ctx.repo.commit(base).id if base else target.tip
    if contains(target.tip, commit):
        return target.tip
    if not contains(commit, target.tip):
        raise RanexError(f"{base} has diverged from {short(target.ref)}", "leave out --base")
    return commit


def propose(target: Target, remote: str, pull: Pull, base: str | None) -> Proposal:
    ctx = target.ctx
    if not ctx.objects.resolve(f"{pull.head}^{{commit}}"):
        _fetch(ctx.repo, remote, pull.head[:7], pull.head)
    onto = _onto(target, base)
    question = ask(ctx, target.side, merged_into(ctx, onto, pull.head), target.ref)
    named = ("--target", short(target.ref)) if target.ref != target.side.branch else ()
    selector = (pull.head, *named, *(("--base", onto) if onto != target.tip else ()), "--merged")
    return Proposal(target, question._replace(selector=selector), pull.queued or onto != target.tip)


def judge(proposal: Proposal) -> list[Verdict]:
    """The last verdict is the answer. Any before it are the landings queued ahead, which pass."""
    (ctx, side, ref, tip, _), question, stacked = proposal
    whole = Verdict(ctx, question)
    if whole.passed or not stacked:
        return [whole]
    # As for a push: a queue may merge the entries ahead on the strength of this one's status.
    move = pushes.Move(ref, tip, question.commit)
    ruled = pushes.rule(ctx, side, whole.notes, [move], lambda _: question.source)
    return list(ruled[0].verdicts) if ruled and ruled[0].allowed else [whole]


def to_prove(proposal: Proposal) -> list[Question]:
    """Reviews are of single changes, so under review each entry of a queue needs its own runs."""
    (ctx, side, ref, tip, _), question, stacked = proposal
    reviewed = stacked and Verdict(ctx, question).terms.requirements.reviews
    ahead = (ctx.history.since(tip, question.commit) or [])[:-1] if reviewed else []
    return [*(ask(ctx, side, commit.id, ref) for commit in ahead), question]
