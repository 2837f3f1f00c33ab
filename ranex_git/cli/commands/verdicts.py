"""The commands that only read."""

import click

from ranex_git.cli import daily, output
from ranex_git.cli.commands import options
from ranex_git.errors import RanexError
from ranex_git.gate import browsing
from ranex_git.gate.account import account
from ranex_git.gate.selecting import Choice
from ranex_git.render import text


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
    type=click.Choice(["text", "json", "markdown", "html", "prolog"]),
    default="text",
    help="Markdown suits a job summary, and HTML is one self-contained page."
    " Prolog is a program that `swipl FILE` runs to the same result.",
)
@click.option("--logs", is_flag=True, help="Add the end of the output of this clone's runs.")
@options.as_json
def explain(choice: Choice, form: str, logs: bool, as_json: bool) -> int:
    """Print the verdict with its proof tree.

    For a PASS: the rules that fired and their facts. Otherwise: the precondition that failed.

    \b
    Example:
      git ranex explain
      git ranex explain --format html --logs > verdict.html
      git ranex explain --format prolog > verdict.pl
    """
    from ranex_git.render import markdown, outline, prolog, proof

    form = "json" if as_json else form
    if logs and form in ("json", "prolog"):
        raise RanexError(f"the {form} format holds no logs", "git ranex show --logs --json")
    found = daily.judged(choice)
    kept = browsing.logs(found) if logs else {}
    if form == "json":
        output.report(found, as_json=True)
    elif form == "prolog":
        output.say([prolog.program(found.evaluation)])
    elif form == "markdown":
        output.say([markdown.page(account(found), kept)])
    elif form == "html":
        from ranex_git.render import html

        output.say([html.verdict_page(account(found), kept)])
    else:
        told = account(found)
        output.say([*text.verdict(told, output.style()), "", *proof.lines(told["proof"])])
        for log in outline.logs(told, kept):
            output.say(["", f"{log.claim} {log.title}", *(f"  | {line}" for line in log.lines)])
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
