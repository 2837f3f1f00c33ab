"""What is to be judged: a candidate, its target, its base, and the policy in force."""

from contextlib import suppress
from typing import NamedTuple

from ranex_git.errors import RanexError
from ranex_git.gate.context import Context, InvalidPolicy
from ranex_git.gate.sides import Side, Tip, short
from ranex_git.kernel.inputs import Basis
from ranex_git.kernel.records import Update
from ranex_git.policy.model import PATH, Policy
from ranex_git.store.changes import Change
from ranex_git.store.history import UNSHALLOW
from ranex_git.store.objects import EMPTY_TREE, Commit

RECOVER = f"git config ranex.recover $(git rev-parse HEAD:{PATH})"


class Question(NamedTuple):
    commit: str
    tree: str
    base: str | None
    base_tree: str
    target: str
    branch: str
    policy: str  # the blob that names the signers
    basis: Basis
    landed: bool
    update: Update | None
    # These are for people, and change no verdict.
    source: str = ""
    behind: bool = False
    selector: tuple[str, ...] = ()  # the arguments that put this question to a command
    head: str | None = None  # the commit that HEAD stood for, if the selector leaves it out
    unshared: bool = False  # the base is a landing that the remote does not have yet
    below: "Question | None" = None  # an unproven change, under landings that end at this commit

    @property
    def portable_selector(self) -> tuple[str, ...]:
        """The same for someone else, whose HEAD and local branches are elsewhere."""
        base = ("--base", self.base or "") * (self.unshared and "--base" not in self.selector)
        return (*filter(None, [self.head]), *self.selector, *base)

    def on(self, base: Commit | None) -> "Question":
        if base is None:
            return self._replace(base=None, base_tree=EMPTY_TREE)
        return self._replace(base=base.id, base_tree=base.tree)


class Ungated(RanexError):
    """No gate matches the ref, so it is not judged."""


class Ruling(NamedTuple):
    blob: str
    basis: Basis
    source: str


def _usable(ctx: Context, blob: str | None, branch: str) -> bool:
    try:
        return bool(blob and ctx.policy(blob, branch))
    except InvalidPolicy:
        return False


def _recovers(ctx: Context, side: Side, tip: Tip | None, commit: str, blob: str) -> bool:
    if tip is None:
        return not side.empty()
    trees = (ctx.objects.commit(oid).tree for oid in (tip.commit, commit))
    if Change(ctx.repo, *trees).paths != [PATH]:
        return False
    # A setting that was left behind must not let anyone put that policy back later.
    broken = not _usable(ctx, ctx.policy_blob(tip.commit), side.branch)
    return broken or not (ctx.repo.shallow or ctx.history.ever_held(tip.commit, PATH, blob))


def _check_bootstrap(ctx: Context, side: Side, tip: Tip | None) -> None:
    name = short(side.branch)
    if tip is None and not side.empty():
        fix = "if it was renamed: git config ranex.branch NAME"
        fix += f"\nif it was never fetched: {side.fetch}" if side.fetch else ""
        fix += f"\nto create it, in this clone and on any server with the hook: {RECOVER}"
        raise RanexError(f"the policy branch {name} cannot be found", fix)
    if tip and ctx.repo.shallow:
        message = f"{tip.name} has no policy, and a shallow clone cannot tell if it ever had one"
        raise RanexError(message, UNSHALLOW)
    if tip and ctx.history.ever_held(tip.commit, PATH):
        fix = f"commit only a new {PATH}; then, here and on any server with the hook: {RECOVER}"
        raise RanexError(f"the policy was removed from {tip.name}", fix)


def ruling(ctx: Context, side: Side, commit: str | None, target: str) -> Ruling:
    """The policy in force. It is the candidate's own only in bootstrap and recovery."""
    tip = side.tip(side.branch)
    recover = ctx.repo.config.get("ranex.recover") if target == side.branch else None
    if recover and commit and ctx.policy_blob(commit) == recover:  # noqa: SIM102
        if _recovers(ctx, side, tip, commit, recover):
            return Ruling(recover, Basis.RECOVERY, "the candidate")
    if tip and (held := ctx.policy_blob(tip.commit)):
        try:
            ctx.policy(held, side.branch)
        except InvalidPolicy as error:
            fix = f"{error.fix}\ncommit just the repair; then, here and on any server: {RECOVER}"
            raise RanexError(f"on {tip.name}, {error.message}", fix.strip()) from None
        return Ruling(held, Basis.BASE, tip.name)
    _check_bootstrap(ctx, side, tip)
    if blob := commit and ctx.policy_blob(commit):
        return Ruling(blob, Basis.BOOTSTRAP, "the candidate")
    message = f"there is no {PATH} on {short(side.branch)} or in the candidate, so nothing passes"
    raise RanexError(message, "run `git ranex init` and commit, or `git ranex uninstall`")


def _last_usable(ctx: Context, side: Side) -> Policy | None:
    """The newest policy that can be read, on the policy branch here or else in this clone."""
    tip = side.tip(side.branch)
    start = tip.commit if tip else not ctx.repo.bare and ctx.repo.ref(side.branch)
    for commit in ctx.history.changing(start, PATH) if start else ():
        with suppress(InvalidPolicy):
            if blob := ctx.policy_blob(commit):
                return ctx.policy(blob, None)
    return None


def gated(ctx: Context, side: Side, commit: str | None, target: str) -> Ruling:
    ungated = Ungated(f"no gate matches {target}", f"add it to a gate's `refs` in {PATH}")
    try:
        found = ruling(ctx, side, commit, target)
    except RanexError:
        # A broken or missing policy must not stop the branch that carries its repair.
        earlier = _last_usable(ctx, side) if target != side.branch else None
        if earlier and not earlier.gates_for(target):
            raise ungated from None
        raise
    if not ctx.policy(found.blob, side.branch).gates_for(target):
        raise ungated
    return found
