"""What each hook judges."""

from collections.abc import Callable, Sequence

from ranex_git.errors import RanexError
from ranex_git.gate import pushes, recorded, selecting, sides
from ranex_git.gate.context import Context
from ranex_git.gate.pushes import Move, Ruled
from ranex_git.gate.question import Ungated
from ranex_git.gate.verdict import Verdict
from ranex_git.store import journal, merging, notes, transport

_NAMED_REFS = 100


def shares_with(ctx: Context, remote: str) -> bool:
    chosen = ctx.repo.flag(f"remote.{remote}.ranex")
    return remote == "origin" if chosen is None else chosen


class Outgoing:
    """A push, as `pre-push` sees it. Trouble with sharing notes is a warning: it proves nothing."""

    def __init__(
        self, ctx: Context, remote: str, moves: Sequence[Move], warn: Callable[[RanexError], None]
    ) -> None:
        self._ctx, self._remote, self._moves, self._warn = ctx, remote, moves, warn
        # Pushing a notes ref from here would make the outer push of it fail.
        listed = {move.ref for move in moves}
        refs = [ref for ref in notes.SHARED if ref not in listed]
        sharing = refs and shares_with(ctx, remote)
        self.exchange = transport.Exchange(ctx.repo, remote, refs) if sharing else None
        self._side = sides.remote_side(ctx, remote)
        tracked = ctx.repo.ref(sides.tracking_ref(remote, self._side.branch))
        if tracked and self._side.branch not in listed and not ctx.policy_blob(tracked):
            self._side = sides.remote_side(ctx, remote, live=True)  # it may have one by now

    def _rule(self) -> list[Ruled]:
        ctx, label = self._ctx, transport.without_credentials(self._remote)
        return pushes.rule(
            ctx, self._side, ctx.notes(), self._moves, lambda ref: f"{label}/{sides.short(ref)}"
        )

    def _share(self, action: Callable[[transport.Exchange], object]) -> None:
        try:
            if self.exchange:
                action(self.exchange)
        except RanexError as error:
            self._warn(error)
            self.exchange = None

    def _keep_logs_here(self) -> None:
        if any(move.new and move.ref.startswith(journal.PREFIX) for move in self._moves):
            message = f"this would publish {journal.PREFIX}, which holds the logs of your checks"
            fix = "push branches and tags, with --all and --tags, in place of --mirror"
            fix += "\nfor a private backup: git config remote.NAME.ranex false"
            raise RanexError(message, fix)

    def judge(self, run_missing: Callable[[Verdict], None] | None) -> list[Ruled]:
        ctx = self._ctx
        self._keep_logs_here()
        if shares_with(ctx, self._remote):
            pushes.check_first_push(self._side, self._moves)
        ruled = self._rule()
        if not all(one.allowed for one in ruled):
            ruled = self._again(ruled, transport.Exchange.fetch)
        if run_missing and (blocked := [v for v in pushes.verdicts(ruled) if not v.passed]):
            for verdict in blocked:
                run_missing(verdict)
            ruled = self._rule()
        recorded.record(ctx, pushes.verdicts(ruled))
        if self.exchange and self.exchange.offer().code:
            # The remote has records that we had not seen, and one of them may be a failure.
            ruled = self._again(ruled, transport.Exchange.fetch)
            recorded.record(ctx, pushes.verdicts(ruled))
            ruled = self._again(ruled, transport.Exchange.sync)
        for verdict in (v for v in pushes.verdicts(ruled) if not v.passed):
            verdict.question = selecting.with_selector(ctx, verdict.question)
        return ruled

    def _again(
        self, ruled: list[Ruled], action: Callable[[transport.Exchange], None]
    ) -> list[Ruled]:
        before = self._ctx.repo.ref(notes.EVIDENCE)
        self._share(action)
        return ruled if self._ctx.repo.ref(notes.EVIDENCE) == before else self._rule()


def incoming(ctx: Context, moves: Sequence[Move]) -> list[Ruled]:
    """Judge a push as `pre-receive` sees it."""
    repo = ctx.repo
    names = [move.ref for move in moves] if len(moves) <= _NAMED_REFS else []
    aliases = repo.refs(*names, field="symref")
    moves = [move._replace(ref=aliases.get(move.ref) or move.ref) for move in moves]
    # The old values are the pusher's word, and git checks them only after this hook.
    actual = [move._replace(old=repo.ref(move.ref)) for move in moves]
    if moved := [a.ref for a, claimed in zip(actual, moves, strict=True) if a != claimed]:
        raise RanexError(f"{moved[0]} moved during this push", "fetch, and push again")
    ctx.arriving = {move.ref: move.new for move in moves if move.ref in notes.SHARED and move.new}
    side = sides.own(ctx)
    pushes.check_first_push(side, moves)
    ruled = pushes.rule(ctx, side, ctx.notes(), moves, sides.short)
    for verdict in pushes.verdicts(ruled):
        question = verdict.question
        target = () if question.target == question.branch else ("--target", question.target)
        verdict.question = question._replace(selector=(question.commit, *target))
    return ruled


def concluding_merge(ctx: Context) -> Verdict | None:
    """The verdict on the merge or squash that is being committed, if it is into a gated branch."""
    repo = ctx.repo
    branch, heads = repo.symbolic("HEAD"), merging.incoming(repo)
    if not branch or not heads:
        return None
    upstream = repo.refs(branch, field="upstream").get(branch, "")
    theirs = upstream.startswith("refs/remotes/") and repo.ref(upstream)
    if theirs and all(ctx.history.contains(theirs, head) for head in heads):
        return None  # a pull: pre-push judges what comes of it
    try:
        return Verdict(ctx, selecting.select(ctx, selecting.Choice(staged=True)))
    except Ungated:
        return None
