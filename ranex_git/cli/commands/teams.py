"""Sharing, merging, and looking back."""

import sys

import click

from ranex_git.cli import hooks, output
from ranex_git.cli.commands import options
from ranex_git.errors import RanexError
from ranex_git.gate import recorded, selecting, sides
from ranex_git.gate.context import Context
from ranex_git.store import transport
from ranex_git.store.notes import VERDICTS
from ranex_git.text import plural, printable


@click.command()
@click.argument("remote", required=False)
@click.option("--fetch-only", is_flag=True, help="Take the remote's notes, and push nothing.")
@options.as_json
def sync(remote: str | None, fetch_only: bool, as_json: bool) -> int:
    """Exchange records and verdicts with a remote. Both end with the union.

    REMOTE is a name or a URL. Nothing is ever dropped, here or there.

    \b
    Example:
      git ranex sync
    """
    repo = Context().repo
    remote = remote or sides.default_remote(repo)
    if remote is None:
        raise RanexError(
            "there is no remote to sync with", "name one, or `git remote add origin URL`"
        )
    exchange = transport.Exchange(repo, remote)
    (exchange.fetch if fetch_only else exchange.sync)()
    name = transport.without_credentials(remote)
    restored = exchange.restored
    if as_json:
        output.emit(
            {
                "remote": name,
                "received": exchange.received,
                "sent": exchange.sent,
                "restored": 0 if fetch_only else restored,
            }
        )
        return 0
    sent = "sent ours" if exchange.sent else "sent nothing"
    lines = [f"{name}: received {plural(exchange.received, 'note')}, {sent}"]
    if restored:
        lines.append(hooks.restored(restored, name, not fetch_only))
    output.say(map(printable, lines))
    return 0


@click.command()
@click.argument("branch")
@options.target
@click.option("--squash", is_flag=True, help="Land one commit, with every author named.")
@click.option(
    "--judge", metavar="CMD", help="Ask this program for a judgment. Default: ranex.judge."
)
@click.option(
    "--judge-key",
    metavar="PATH",
    help="The key that signs that judgment. Default: ranex.judgeKey.",
)
@options.key
@options.as_json
def merge(
    branch: str,
    target: str | None,
    squash: bool,
    judge: str | None,
    judge_key: str | None,
    key: str | None,
    as_json: bool,
) -> int:
    """Land BRANCH on the local target, if the merged tree passes.

    Callers take turns. What is missing is run. A worktree that has the target checked out moves
    with it, and keeps its uncommitted edits.

    \b
    Example:
      git ranex merge topic --squash
    """
    from ranex_git.cli import merging

    return merging.merge(branch, target, squash, judge, judge_key, key, as_json)


@click.command()
@click.argument("rev", default="HEAD")
@options.as_json
def replay(rev: str, as_json: bool) -> int:
    """Evaluate the recorded verdicts of a commit's tree again. It needs no key.

    Each gets an answer: same, the record changed, or the evaluator changed. Exits 1 unless every
    decision still stands.

    \b
    Example:
      git ranex sync --fetch-only && git ranex replay v1.2.0
    """
    from ranex_git.gate.replay import replay as again
    from ranex_git.render import history

    ctx = Context()
    tree, notes = ctx.repo.commit(rev).tree, ctx.notes()
    stored = recorded.on_tree(ctx.notes(VERDICTS), tree)
    if not stored:
        fix = "fetch them with `git ranex sync`, or make one with `git ranex verdict --record`"
        raise RanexError(f"no verdict is recorded for tree {tree[:7]}", fix)
    replays = [history.replay_data(again(ctx, notes, old)) for old in stored]
    if as_json:
        output.emit(replays)
    else:
        output.say(map(history.replay_line, replays))
    # A verdict about a base that never left its author's clone says nothing against the others.
    possible = [one for one in replays if one["answer"] != "unavailable"] or replays
    return 0 if all(one["stands"] for one in possible) else 1


def _progress(done: int, total: int) -> None:
    if sys.stderr.isatty() and done % 20 == 0:
        sys.stderr.write(f"audit: {done} of {total} commits\r")
        sys.stderr.flush()
    elif not sys.stderr.isatty() and done and done % 250 == 0:
        output.note(f"audit: {done} of {total} commits")


@click.command()
@click.argument("revisions", metavar="[RANGE]", required=False)
@options.target
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "html"]),
    default="text",
    help="HTML is one self-contained page.",
)
@options.as_json
def audit(revisions: str | None, target: str | None, form: str, as_json: bool) -> int:
    """Replay a branch's landings, and list the commits that none spans.

    With no RANGE: the target's first-parent history since its first policy. Exits 1 if a commit is
    unspanned or a verdict does not replay.

    \b
    Example:
      git ranex sync --fetch-only && git ranex audit
      git ranex audit v1.0.0..origin/main
    """
    from ranex_git.gate.audit import audit as examine
    from ranex_git.render import history

    ctx = Context()
    found = history.audit_data(
        examine(ctx, *selecting.select_span(ctx, revisions, target), _progress)
    )
    if found["unspanned"] and ctx.repo.remotes:
        output.note("only this clone's verdicts were read; `git ranex sync` fetches the others")
    if as_json or form == "json":
        output.emit(found)
    elif form == "html":
        from ranex_git.render import html

        output.say([html.audit_page(found)])
    else:
        output.say(history.audit_lines(found, output.style()))
    return 0 if found["clean"] else 1


@click.command()
@click.option("--all", "everything", is_flag=True, help="Also drop this clone's idle checkouts.")
@options.as_json
def gc(everything: bool, as_json: bool) -> int:
    """Free old logs, per-worktree refs and private checkouts.

    Shared records and verdicts are never dropped.

    \b
    Example:
      git ranex gc
    """
    from ranex_git.gate import cleaning

    freed = cleaning.collect(Context(), everything)
    if as_json:
        output.emit(freed._asdict())
    else:
        output.say(
            [f"removed {plural(freed.refs, 'ref')} and {plural(freed.checkouts, 'checkout')}"]
        )
    return 0


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("name", type=click.Choice(hooks.NAMES))
@click.argument("arguments", nargs=-1)
def hook(name: str, arguments: tuple[str, ...]) -> int:
    """Act as a git hook. `install` writes shims that call this.

    \b
    Example:
      git ranex hook pre-push "$@"
    """
    return hooks.run(name, arguments)
