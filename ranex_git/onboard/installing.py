"""Gating a repository, and taking the gate off again."""

from pathlib import Path
from typing import NamedTuple

from ranex_git.errors import RanexError
from ranex_git.gate import enforcing, sides
from ranex_git.gate.context import Context
from ranex_git.onboard import managers, shims
from ranex_git.onboard.managers import Addition, Owner
from ranex_git.store import transport
from ranex_git.store.repository import Repository


class Installed(NamedTuple):
    branch: str
    place: managers.Place
    hooks: list[str]  # those that now call the gate
    additions: list[Addition]  # what the user must add for the rest
    received: int
    notes: list[str]
    warnings: list[RanexError]


def configure(repo: Repository, key: str, value: str) -> None:
    repo.git.run("config", "--local", "--replace-all", "--", key, value)
    repo.config[key.lower()] = value


def _remote_default(repo: Repository, remote: str) -> str | None:
    """The branch that the remote's HEAD names. This asks it."""
    answer = repo.git.attempt("ls-remote", "--symref", "--", remote, "HEAD").out
    first = answer.decode(errors="surrogateescape").partition("\t")[0]
    return first.removeprefix("ref: ") if first.startswith("ref: ") else None


def choose_branch(repo: Repository) -> str:
    """The policy branch's short name."""
    remote = sides.default_remote(repo)
    usual = sides.policy_branch(repo, remote)
    if "ranex.branch" in repo.config or (remote and repo.ref(sides.tracking_ref(remote, "HEAD"))):
        return sides.short(usual)
    if default := remote and _remote_default(repo, remote):
        return sides.short(default)
    exists = repo.ref(usual) or (remote and repo.ref(sides.tracking_ref(remote, usual)))
    return sides.short(usual if exists else repo.symbolic("HEAD") or usual)


def hook_names(repo: Repository) -> tuple[str, ...]:
    return shims.SERVER if repo.bare else shims.CLIENT


def _check_kind(repo: Repository, server: bool, run: bool) -> None:
    if server and not repo.bare:
        fix = "run it in the bare repository that people push to; here, use `git ranex install`"
        raise RanexError("--server is for a bare repository", fix)
    if repo.bare and not server:
        raise RanexError("this repository is bare", "git ranex install --server")
    if server and run:
        raise RanexError("a server runs no checks", "leave out --run")


def _fetch_notes(ctx: Context) -> tuple[int, list[RanexError]]:
    remote = sides.default_remote(ctx.repo)
    if not remote or not enforcing.shares_with(ctx, remote):
        return 0, []
    exchange = transport.Exchange(ctx.repo, remote)
    try:
        exchange.fetch()
    except RanexError as error:
        return 0, [error]
    return exchange.received, []


def install(ctx: Context, server: bool = False, run: bool = False) -> Installed:
    repo = ctx.repo
    _check_kind(repo, server, run)
    branch, place, names = choose_branch(repo), managers.locate(repo), hook_names(repo)
    if place.folder.exists() and not place.folder.is_dir():
        fix = "unset core.hooksPath; `git config --show-origin core.hooksPath` says where it is set"
        raise RanexError(f"hooks are turned off: {place.folder} is not a folder", fix)
    configure(repo, "ranex.branch", branch)
    if run:
        configure(repo, "ranex.run", "true")
    if place.owner is Owner.SHARED:
        configure(repo, managers.OPT_IN, "true")
    notes, missing = [], []
    if place.owner is Owner.REPOSITORY:
        notes = [note for name in names for note in shims.install(place.folder, name)]
        notes += [
            f"installing {manager} will displace these hooks: run `git ranex install` after it"
            for manager in (() if server else managers.expected(repo))
        ]
    else:
        # lefthook leaves our shim where it has no hook of its own.
        left = [n for n in names if place.private and shims.is_ours(place.folder / n)]
        notes = [note for name in left for note in shims.install(place.folder, name)]
        missing = [n for n in names if n not in left and not managers.calls_gate(place, n)]
    received, warnings = _fetch_notes(ctx)
    hooks = [name for name in names if name not in missing]
    additions = managers.additions(place, missing)
    return Installed(branch, place, hooks, additions, received, notes, warnings)


def uninstall(repo: Repository) -> tuple[list[str], list[str]]:
    """The hooks that were removed, and those whose line the user must take out."""
    place, names = managers.locate(repo), shims.CLIENT + shims.SERVER
    folders = {Path(repo.common_dir, "hooks")}
    if place.private:
        folders.add(place.folder)
    removed = [name for folder in folders for name in names if shims.uninstall(folder, name)]
    for folder in folders:
        shims.tidy(folder)
    for key in ("ranex.run", managers.OPT_IN):
        repo.git.attempt("config", "--local", "--unset-all", key)
    managed = place.owner in (Owner.HUSKY, Owner.LEFTHOOK)
    return removed, [name for name in names if managed and managers.calls_gate(place, name)]
