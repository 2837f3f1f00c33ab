"""Options that several commands share."""

import functools
from collections.abc import Callable
from typing import Any

import click

from ranex_git.gate.selecting import Choice

as_json = click.option("--json", "as_json", is_flag=True, help="Print canonical JSON.")
key = click.option("--key", metavar="PATH", help="The SSH key that signs.")
target = click.option("--target", metavar="REF", help="The target. Default: the policy branch.")
base = click.option("--base", metavar="REV", help="Take the target to be at this commit.")
context = click.option(
    "--context",
    metavar="ID",
    envvar="RANEX_CONTEXT",
    help="Names the conversation or process. A review from the submitter's is void.",
)
_merged = click.option("--merged", is_flag=True, help="Take the tree that a merge would give.")
_index = click.option("--index", is_flag=True, help="Take the tree of the merge in progress.")


def subject(command: Callable[..., int]) -> Callable[..., int]:
    """Add REV and the options that pick a subject. The command gets them as `choice`."""

    @functools.wraps(command)
    def chosen(
        rev: str, target: str | None, base: str | None, merged: bool, index: bool, **rest: Any
    ) -> int:
        return command(choice=Choice(rev, target, base, merged, index), **rest)

    return click.argument("rev", default="HEAD")(target(base(_merged(_index(chosen)))))
