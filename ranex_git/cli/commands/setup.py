"""Putting the gate on a repository, checking it, and taking it off."""

import click

from ranex_git.cli import output
from ranex_git.cli.commands import options
from ranex_git.gate.context import Context
from ranex_git.onboard import installing, managers
from ranex_git.text import plural, printable


def tell(as_json: bool, data: object, lines: list[str]) -> None:
    if as_json:
        output.emit(data)
    else:
        output.say(map(printable, lines))


def installed_data(done: installing.Installed) -> dict[str, object]:
    return {
        "branch": printable(done.branch),
        "gated": not done.additions,
        "hooks": done.hooks,
        "owner": done.place.owner.value,
        "add": [one._replace(file=printable(one.file))._asdict() for one in done.additions],
        "received": done.received,
        "notes": list(map(printable, done.notes)),
        "warnings": [error.message for error in done.warnings],
    }


def installed_lines(done: installing.Installed) -> list[str]:
    lines = []
    if done.hooks:
        lines.append(f"hooks   {', '.join(done.hooks)}; policy from {done.branch}")
    lines += [f"        {note}" for note in done.notes]
    if done.received:
        lines.append(f"notes   received {plural(done.received, 'note')}")
    if not done.additions:
        return lines
    lines.append(f"Not gated yet: {managers.describe(done.place)}, so none was edited.")
    for one in done.additions:
        lines += ["", f"{one.file}: {one.how}" + (":" if one.lines else "")]
        lines += [f"  {line}" for line in one.lines]
    return [*lines, "", "Then check it with `git ranex doctor`."]


def warn(done: installing.Installed) -> None:
    for error in done.warnings:
        output.warn(error)


@click.command()
@click.option("--server", is_flag=True, help="Gate the pushes that this bare repository receives.")
@click.option("--run", is_flag=True, help="Make the hooks run missing checks.")
@options.as_json
def install(server: bool, run: bool, as_json: bool) -> int:
    """Write the hooks, and fetch the records that a clone leaves out.

    A hook that is already there keeps running. Shared hooks, husky and lefthook are never edited:
    this prints the lines to add, and exits 1 until they are there. It is safe to repeat.

    \b
    Example:
      git ranex install
      git -C /srv/git/app.git ranex install --server
    """
    done = installing.install(Context(), server, run)
    warn(done)
    tell(as_json, installed_data(done), installed_lines(done))
    return 1 if done.additions else 0


@click.command()
@options.as_json
def uninstall(as_json: bool) -> int:
    """Remove the hooks, and put back those that were there before.

    Records, keys and the policy stay.

    \b
    Example:
      git ranex uninstall
    """
    removed, left = installing.uninstall(Context().repo)
    lines = [f"removed {', '.join(removed)}" if removed else "there was no hook of ours to remove"]
    lines += [f"take `git ranex hook {name}` out of your hook manager's files" for name in left]
    tell(as_json, {"removed": removed, "left": left}, lines)
    return 0


@click.command()
@options.as_json
def doctor(as_json: bool) -> int:
    """Check the policy, the keys, the hooks of each worktree, the remotes and the forge.

    Exits 1 on a problem, and 0 if there are only warnings.

    \b
    Example:
      git ranex doctor
    """
    from ranex_git.forge.finding import Level
    from ranex_git.onboard.doctor import examine

    findings = examine(Context())
    healthy = all(finding.level != Level.problem for finding in findings)
    lines = []
    for level, message, fix in findings:
        first, *rest = message.split("\n")
        rest += [f"fix: {line}" for line in fix.splitlines()]
        lines += [f"{level:8} {first}", *(f"{'':8} {line}" for line in rest)]
    tell(as_json, {"healthy": healthy, "findings": [one._asdict() for one in findings]}, lines)
    return 0 if healthy else 1
