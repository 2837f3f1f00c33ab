"""Whether git really reaches the gate, worktree by worktree."""

import shutil
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from ranex_git.forge.finding import Finding, Level
from ranex_git.onboard import installing, managers, shims
from ranex_git.onboard.managers import Owner, Place
from ranex_git.store.repository import Repository

_PATIENCE = 60


@cache
def _starts(program: str) -> bool:
    try:
        done = subprocess.run([program, "--version"], capture_output=True, timeout=_PATIENCE)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return not done.returncode


def _shim(place: Place, name: str) -> Path | None:
    hook = shims.slot(place.folder, name)
    return hook if shims.runnable(hook) and shims.is_ours(hook) else None


def _reached(repo: Repository, place: Place, name: str) -> bool:
    opted_in = place.owner is not Owner.SHARED or repo.flag(managers.OPT_IN)
    return bool(_shim(place, name) or (opted_in and managers.calls_gate(place, name)))


def _worktree(repo: Repository, root: str | None) -> Iterator[Finding]:
    place, names = managers.locate(repo, root), installing.hook_names(repo)
    where = root or repo.common_dir
    install = "git ranex install" + " --server" * repo.bare
    if missing := [name for name in names if not _reached(repo, place, name)]:
        message = f"{where} is not gated: {', '.join(missing)} would not call git ranex"
        if place.owner is not Owner.REPOSITORY:
            message += f", and {managers.describe(place)}"
            install = f"run `{install}` there, and add the lines that it prints"
        yield Finding(Level.problem, message, install)
        return
    programs = {shims.program_in(hook) for name in names if (hook := _shim(place, name))}
    if gone := [program for program in programs if not _starts(program)]:
        spare = shutil.which("git-ranex")
        level = Level.warning if spare and _starts(spare) else Level.problem
        message = f"the hooks call {gone[0]}, which is gone: they block unless PATH has git-ranex"
        yield Finding(level, message, install)
    else:
        yield Finding(Level.ok, f"{where} is gated")


def examine(repo: Repository) -> Iterator[Finding]:
    for root in [None] if repo.bare else _roots(repo):
        yield from _worktree(repo, root)


def _roots(repo: Repository) -> list[str | None]:
    # In a submodule, git lists the git folder in place of the main worktree.
    listed = (root for root in repo.worktrees() if Path(root, ".git").exists())
    return list(dict.fromkeys([repo.top, *listed]))
