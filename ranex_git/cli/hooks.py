"""The hooks' entry points. Each exits as its worst verdict does, and anything but 0 blocks."""

import sys
from collections.abc import Sequence

from ranex_git import canonical, files
from ranex_git.cli import daily, output
from ranex_git.errors import RanexError
from ranex_git.gate import enforcing, pushes, recorded
from ranex_git.gate.context import Context
from ranex_git.gate.filing import now
from ranex_git.gate.pending import Options
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.evaluate import Outcome
from ranex_git.store import server_log
from ranex_git.text import plural

NAMES = ("pre-push", "pre-merge-commit", "pre-commit", "pre-receive")
_WORST_FIRST = (output.NO_VERDICT, output.EXIT[Outcome.FAIL], output.EXIT[Outcome.NOT_PROVEN])


def _conclude(ruled: Sequence[pushes.Ruled]) -> int:
    codes = set()
    for one in ruled:
        if one.error:
            output.complain(RanexError(f"{one.move.ref}: {one.error.message}", one.error.fix))
            codes.add(output.NO_VERDICT)
        codes.update(output.report(verdict, stream=sys.stderr) for verdict in one.verdicts)
    return next((code for code in _WORST_FIRST if code in codes), 0)


def _run_missing(verdict: Verdict) -> None:
    daily.proven(verdict.ctx, verdict.question, Options(implied=True), None)


def restored(count: int, remote: str, done: bool = True) -> str:
    lost = f"{remote} had lost {plural(count, 'note')}, to a forced push or a deletion"
    return f"{lost}: {'restored' if done else '`git ranex sync` restores them'}"


def _pre_push(ctx: Context, remote: str) -> int:
    moves = pushes.pushed(files.read("-", pushes.MAX_INPUT))
    if not moves or ctx.repo.flag(f"remote.{remote}.ranex") is False:
        return 0
    push = enforcing.Outgoing(ctx, remote, moves, output.warn)
    ruled = push.judge(_run_missing if ctx.repo.flag("ranex.run") else None)
    if push.exchange and push.exchange.restored:
        output.note(restored(push.exchange.restored, remote))
    return _conclude(ruled)


def _pre_receive(ctx: Context) -> int:
    ruled = enforcing.incoming(ctx, pushes.received(files.read("-", pushes.MAX_INPUT)))
    verdicts = pushes.verdicts(ruled)
    if verdicts:
        told = ({**output.as_data(v), "time": now()} for v in verdicts)
        try:
            server_log.append(ctx.repo, list(map(canonical.dumps, told)))
        except OSError as error:
            output.warn(RanexError(f"the verdict was not logged: {error.strerror}"))
    code = _conclude(ruled)
    if code == output.EXIT[Outcome.NOT_PROVEN]:
        output.note("then: git ranex sync  # the server sees only the records that were shared")
    return code


def _merge_commit(ctx: Context) -> int:
    verdict = enforcing.concluding_merge(ctx)
    if verdict is None:
        return 0
    if not verdict.passed and ctx.repo.flag("ranex.run"):
        verdict = daily.proven(ctx, verdict.question, Options(implied=True), None)
    recorded.record(ctx, [verdict])
    code = output.report(verdict, stream=sys.stderr)
    if code:
        output.note("then: git commit  # or drop the merge with `git reset --merge`")
    return code


def run(name: str, arguments: Sequence[str]) -> int:
    match name, arguments:
        case "pre-push", [remote, *_]:
            return _pre_push(Context(), remote)
        case "pre-receive", _:
            return _pre_receive(Context())
        case (("pre-merge-commit" | "pre-commit"), _):
            return _merge_commit(Context())
    if name == "pre-push":
        raise RanexError("pre-push was not given the remote", 'call it as: hook pre-push "$@"')
    raise RanexError(f"there is no hook {name}", f"the hooks: {', '.join(NAMES)}")
