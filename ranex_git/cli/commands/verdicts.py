"""The commands that only read."""

import click

from ranex_git.cli import daily, output
from ranex_git.cli.commands import options
from ranex_git.gate import browsing
from ranex_git.gate.account import account
from ranex_git.gate.selecting import Choice


@click.command()
@options.subject
@click.option("--record", is_flag=True, help="Also save the verdict, for replay and audit.")
@options.as_json
def verdict(choice: Choice, record: bool, as_json: bool) -> int:
    """Say whether a commit may land. Nothing is run.

    Exits 0 for PASS, 1 for FAIL, 3 for NOT_PROVEN and 2 if there is no verdict.

    \b
    Example:
      git ranex verdict
      git ranex verdict topic --merged --json
    """
    return daily.verdict(choice, as_json, record)


@click.command()
@options.subject
@click.option(
    *("--format", "form"),
    type=click.Choice(["text", "json", "prolog"]),
    default="text",
    help="Prolog is a program that `swipl FILE` runs to the same result.",
)
@options.as_json
def explain(choice: Choice, form: str, as_json: bool) -> int:
    """Print the verdict with its proof tree.

    For a PASS: the rules that fired and their facts. Otherwise: the precondition that failed.

    \b
    Example:
      git ranex explain
      git ranex explain --format prolog > verdict.pl
    """
    from ranex_git.render import prolog, proof

    found = daily.judged(choice)
    if as_json or form == "json":
        output.report(found, as_json=True)
    elif form == "prolog":
        output.say([prolog.program(found.evaluation)])
    else:
        output.report(found)
        output.say(["", *proof.lines(account(found)["proof"])])
    return output.EXIT[found.outcome]


@click.command()
@options.subject
@click.option("--logs", is_flag=True, help="Add the output of the runs made in this clone.")
@options.as_json
def show(choice: Choice, logs: bool, as_json: bool) -> int:
    """List the records and recorded verdicts of a commit's tree.

    \b
    Example:
      git ranex show --logs
    """
    from ranex_git.render import stored

    found = daily.judged(choice)
    kept = browsing.logs(found) if logs else None
    if as_json:
        output.emit(stored.data(found, kept or {}))
    else:
        output.say(stored.lines(found, kept))
    return 0


@click.command()
@click.argument("revisions", metavar="[RANGE]", default="HEAD")
@options.target
@options.base
@click.option("-n", "--max-count", "most", type=click.IntRange(1), metavar="N", help="At most N.")
@options.as_json
def log(
    revisions: str, target: str | None, base: str | None, most: int | None, as_json: bool
) -> int:
    """Print one line for each commit, with its outcome and causes.

    With no RANGE: the last 20 commits of HEAD.

    \b
    Example:
      git ranex log origin/main..HEAD
    """
    return daily.log(Choice(revisions, target, base), most, as_json)
