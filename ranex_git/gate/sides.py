"""The target's side: where its refs point, as this repository knows it."""

import os
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from ranex_git.errors import RanexError
from ranex_git.gate.context import Context
from ranex_git.store import transport
from ranex_git.store.repository import Repository

HEADS = "refs/heads/"
TAGS = "refs/tags/"


class Tip(NamedTuple):
    commit: str
    name: str  # as the user would type it


class Side(NamedTuple):
    branch: str  # the policy branch's full name
    tip: Callable[[str], Tip | None]
    empty: Callable[[], bool]  # it has no branch at all
    fetch: str = ""  # the command that brings its policy branch here

    def at(self, ref: str, tip: Tip | None) -> "Side":
        """This side, with one ref known to be elsewhere."""
        return self._replace(tip=lambda asked: tip if asked == ref else self.tip(asked))


def short(ref: str) -> str:
    return ref.removeprefix(HEADS) if ref.startswith(HEADS) else ref.removeprefix(TAGS)


def tracking_ref(remote: str, ref: str) -> str:
    return f"refs/remotes/{remote}/{ref.removeprefix(HEADS)}"


def gated_remotes(repo: Repository) -> list[str]:
    return [name for name in repo.remotes if repo.flag(f"remote.{name}.ranex") is not False]


def default_remote(repo: Repository) -> str | None:
    """The remote that holds the target. None if there is none, and this repository is it."""
    remotes = [] if repo.bare else gated_remotes(repo)
    upstream = repo.config.get(f"branch.{short(repo.config.get('ranex.branch', 'main'))}.remote")
    marked = (name for name in remotes if repo.flag(f"remote.{name}.ranex"))
    chosen = next((name for name in (upstream, "origin", *marked) if name in remotes), None)
    if chosen is None and len(remotes) > 1:
        message = f"it is unclear which remote is the target: {', '.join(remotes)}"
        raise RanexError(message, "git config remote.NAME.ranex true")
    return chosen or next(iter(remotes), None)


def policy_branch(repo: Repository, remote: str | None) -> str:
    if name := repo.config.get("ranex.branch"):
        return HEADS + name.removeprefix(HEADS)
    if remote and (default := repo.symbolic(tracking_ref(remote, "HEAD"))):
        return HEADS + default.removeprefix(tracking_ref(remote, ""))
    if repo.bare and (default := repo.symbolic("HEAD")) and repo.ref(default):
        return default
    usual = (HEADS + "main", HEADS + "master")
    tracked = (ref for ref in usual if remote and repo.ref(tracking_ref(remote, ref)))
    return next(tracked, None) or next(filter(repo.ref, usual), usual[0])


def _tip(repo: Repository, ref: str, name: str) -> Tip | None:
    oid = repo.ref(ref)
    return Tip(repo.commit(oid).id, name) if oid else None


def own(ctx: Context) -> Side:
    """This repository is the target: a server, a clone with no remote, or a local merge."""
    repo = ctx.repo
    known = "ranex.branch" in repo.config
    branch = policy_branch(repo, None if known else default_remote(repo))
    return Side(
        branch,
        lambda ref: _tip(repo, ref, short(ref)) if ref.startswith(HEADS) else None,
        lambda: not repo.remotes and not repo.git.run("for-each-ref", "--count=1", HEADS),
    )


def advertised(repo: Repository, remote: str) -> Mapping[str, str]:
    """A remote's branches. This asks it."""
    result = repo.git.attempt("ls-remote", "--heads", "--", remote)
    if result.code:
        raise transport.failure("list the branches of", remote, result, "fetch from it first")
    rows = (line.split("\t") for line in os.fsdecode(result.out).split("\n") if line)
    return {ref: oid for oid, ref in rows}


def remote_side(ctx: Context, remote: str, live: bool = False) -> Side:
    """A remote as last fetched. It is asked only with `live`, or if its policy branch never was."""
    repo = ctx.repo
    branch = policy_branch(repo, remote if remote in repo.remotes else default_remote(repo))
    label = transport.without_credentials(remote)
    destination = f" +{branch}:{tracking_ref(remote, branch)}" if remote in repo.remotes else ""
    fetch = f"git fetch {label}{destination or ' ' + short(branch)}"
    listed = cache(lambda: advertised(repo, remote))

    @cache
    def tip(ref: str) -> Tip | None:
        name = f"{label}/{short(ref)}"
        if not ref.startswith(HEADS):
            return None
        found = None if live else _tip(repo, tracking_ref(remote, ref), name)
        if found or ref != branch or ref not in listed():
            return found
        if not repo.objects.resolve(listed()[ref]):
            raise RanexError(f"the policy branch {name} has not been fetched", fetch)
        return Tip(listed()[ref], name)

    return Side(branch, tip, lambda: not listed(), fetch)


def authority(ctx: Context) -> Side:
    remote = default_remote(ctx.repo)
    return remote_side(ctx, remote) if remote else own(ctx)


def usual(ctx: Context, candidate: str) -> Side:
    """Outside hooks: the remote, but for local branches that are ahead and lack the candidate."""
    side = authority(ctx)

    @cache
    def tip(ref: str) -> Tip | None:
        theirs = side.tip(ref)
        ours = theirs and _tip(ctx.repo, ref, short(ref))
        if theirs and ours and ours.commit not in (theirs.commit, candidate):
            contains = ctx.history.contains
            if contains(ours.commit, theirs.commit) and not contains(ours.commit, candidate):
                return ours
        return theirs

    return side._replace(tip=tip)
