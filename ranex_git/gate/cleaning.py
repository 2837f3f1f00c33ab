"""Freeing what is only local. Shared records and verdicts are never dropped."""

import shutil
from typing import NamedTuple

from ranex_git.checks import retention
from ranex_git.gate.context import Context
from ranex_git.store import cache, journal


class Freed(NamedTuple):
    refs: int
    checkouts: int


def collect(ctx: Context, everything: bool) -> Freed:
    """`everything` also drops this repository's idle checkouts, with their kept paths."""
    repo = ctx.repo
    shutil.rmtree(cache.folder(repo), ignore_errors=True)
    refs = journal.prune(repo, journal.pages(repo), thorough=True)
    return Freed(refs, retention.prune(repo.common_dir, everything))
