"""Reporting to a forge."""

from typing import Any

import click

from ranex_git.cli.commands import options
from ranex_git.forge.model import Kind


@click.command()
@click.argument("rev", required=False)
@click.option(
    "--forge",
    type=click.Choice([kind.value for kind in Kind]),
    help="Default: from the CI environment or the remote. Forgejo is gitea.",
)
@click.option("--api-url", metavar="URL", help="The forge's API.")
@click.option("--repo", metavar="OWNER/NAME", help="The repository that would be merged into.")
@click.option(
    "--pull",
    type=click.IntRange(1, 2**53),
    metavar="N",
    help="Take the head, target and fork from this pull request.",
)
@options.target
@click.option("--base", metavar="REV", help="Merge onto this commit, queued ahead on the target.")
@click.option("--dry-run", is_flag=True, help="Show the requests. Record, push and post nothing.")
@click.option("--allow-ungated", is_flag=True, help="Exit 0 if no gate matches the target.")
@click.option("--summary", metavar="FILE", help="Append the verdict to this file, as markdown.")
@click.option(
    "--run-to",
    metavar="FILE",
    help="Only run what is missing, with no key, and write the results here. Exits 0 if it did.",
)
@click.option("--sign-from", metavar="FILE", help="First sign the results that --run-to wrote.")
@click.option(
    "--sign-job",
    metavar="NAME",
    help="The same, from the artifact ranex-results.json of a job in this GitLab pipeline.",
)
@options.key
@options.as_json
def status(**arguments: Any) -> int:
    """Post the verdict on a pull request's commit, as the status ranex/GATE.

    It judges the tree that would land on the target as the forge has it now, then records the
    verdict and shares it. Only PASS posts success. REV defaults to the CI job's pull request, or
    else HEAD. The token is RANEX_TOKEN or the forge's usual variable. Exits as `verdict` does.

    \b
    Example:
      git ranex status --dry-run
      git ranex status --forge gitea --pull 12
    """
    from ranex_git.cli import posting

    return posting.status(posting.Arguments(**arguments))
