"""Running checks, and excusing what they found."""

import click

from ranex_git.cli import daily, output
from ranex_git.cli.commands import options
from ranex_git.errors import RanexError
from ranex_git.gate import selecting
from ranex_git.gate.context import Context
from ranex_git.gate.pending import Options
from ranex_git.gate.selecting import Choice
from ranex_git.gate.verdict import Verdict


@click.command()
@options.subject
@click.option("--claim", "claims", metavar="NAME", multiple=True, help="Run only this claim.")
@click.option("--force", is_flag=True, help="Run a claim even if it has a result.")
@click.option("--fresh", is_flag=True, help="Drop the kept paths first.")
@click.option(
    *("-j", "--jobs"),
    type=click.IntRange(1, 256),
    metavar="N",
    help="How many checks run at once, over all worktrees. Default: one a core, and at least 4.",
)
@click.option("-v", "--verbose", is_flag=True, help="Show the checks' output as it comes.")
@options.key
@options.as_json
def run(
    choice: Choice,
    claims: tuple[str, ...],
    force: bool,
    fresh: bool,
    jobs: int | None,
    verbose: bool,
    key: str | None,
    as_json: bool,
) -> int:
    """Run the claims that have no result, and print the verdict.

    Each runs in a private checkout of the commit, never in your working files. REV may be a
    range: each distinct tree is then checked once, and the worst verdict is printed.

    \b
    Example:
      git ranex run
      git ranex run origin/main..HEAD --claim tests
    """
    return daily.run(
        choice, Options(claims, force, fresh, jobs=jobs or Options().jobs), key, as_json, verbose
    )


@click.command()
@click.argument("claim")
@options.subject
@click.option("--reason", required=True, metavar="TEXT", help="Why. It stays in the proof.")
@click.option("--record", "records", metavar="ID", multiple=True, help="Only this failed run.")
@click.option("--test", "tests", metavar="ID", multiple=True, help="Only this test.")
@click.option("--old", metavar="REV", help="For history: where the ref is. Default: as fetched.")
@click.option("--delete", is_flag=True, help="For history: the update deletes the ref.")
@options.key
@options.as_json
def excuse(
    claim: str,
    choice: Choice,
    reason: str,
    records: tuple[str, ...],
    tests: tuple[str, ...],
    old: str | None,
    delete: bool,
    key: str | None,
    as_json: bool,
) -> int:
    """As an owner, set aside what blocks a claim now.

    It names the failed runs and the skipped or vanished tests that block CLAIM, and covers nothing
    else: the claim still needs a run that passes. The claim `history` excuses one forced update
    of a gated ref to REV, and `unclassified` a record that this version cannot read.

    \b
    Example:
      git ranex excuse tests --reason "The mirror timed out"
      git ranex excuse history --target main --reason "Remove a leaked password"
    """
    from ranex_git.cli import signing
    from ranex_git.gate import excusing

    ctx = Context()
    if claim == "history":
        question = selecting.select_update(ctx, choice, old, delete)
    elif old or delete:
        raise RanexError("--old and --delete are only for `excuse history`")
    else:
        question = selecting.select(ctx, choice)
    before = Verdict(ctx, question)
    excusing.excuse(before, signing.signer(before, key), claim, reason, records, tests)
    output.report(Verdict(ctx, question), as_json)
    return 0
