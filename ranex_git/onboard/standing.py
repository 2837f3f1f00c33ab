"""What is already here: the policy, this user's keys, and who git says they are."""

import os
import re
from contextlib import suppress
from pathlib import Path

from ranex_git import documents, files
from ranex_git.errors import RanexError
from ranex_git.gate import sides
from ranex_git.gate.context import Context
from ranex_git.policy import load
from ranex_git.policy.model import PATH, Policy
from ranex_git.records import keys
from ranex_git.records.signer import Signer
from ranex_git.store.repository import Repository

AGENT, JUDGE = "agent", "judge"


def helper_key(name: str) -> str:
    """Where `init --agents` keeps the agent's key, or the judge's."""
    return keys.default_path(f"{name}_ed25519")


def working_file(repo: Repository) -> Path:
    if repo.bare:
        raise RanexError("a bare repository has no working files", "run this in a clone")
    return Path(repo.top, PATH)


def read_policy(path: str) -> bytes:
    if path != "-" and not os.path.lexists(path):
        raise RanexError(f"there is no {path}", "`git ranex init` writes a policy")
    return files.read(path, documents.MAX_BYTES["policy"])


def branch(repo: Repository) -> str:
    return sides.policy_branch(repo, sides.default_remote(repo))


def policy(ctx: Context) -> Policy | None:
    """The policy branch's as last fetched, or else the one that is on its way there."""
    repo, ref = ctx.repo, branch(ctx.repo)
    remote = sides.default_remote(repo)
    tracked = remote and repo.ref(sides.tracking_ref(remote, ref))
    for commit in filter(None, (tracked, repo.ref(ref), ctx.objects.resolve("HEAD"))):
        if blob := ctx.policy_blob(commit):
            return ctx.policy(blob, ref)
    if repo.bare or not os.path.lexists(working_file(repo)):
        return None
    return load.read(read_policy(str(working_file(repo))), PATH, ref)


def fetched_policy(ctx: Context) -> Policy | None:
    """With none here, the remote may have one by now, and a second would conflict with it."""
    repo, remote = ctx.repo, sides.default_remote(ctx.repo)
    if remote:
        refspec = f"+{branch(repo)}:{sides.tracking_ref(remote, branch(repo))}"
        repo.git.attempt("fetch", "--quiet", "--no-tags", "--no-prune", "--", remote, refspec)
    return policy(ctx)


def local_keys(repo: Repository, policy: Policy) -> dict[Signer, str]:
    """The enrolled keys that are files on this machine, with their principals."""
    made = (str(path.with_suffix("")) for path in Path(keys.default_path("")).glob("*.pub"))
    usual = (str(path.with_suffix("")) for path in Path.home().glob(".ssh/*.pub"))
    named = keys.private_paths(repo.config, keys.default_path())
    found = {}
    for path in filter(os.path.isfile, dict.fromkeys((*named, *made, *usual))):
        with suppress(RanexError):
            signer = Signer(path)
            if signer.public in policy.keys:
                found[signer] = policy.keys[signer.public]
    return found


def key_option(repo: Repository, policy: Policy, among: frozenset[str]) -> list[str]:
    """What makes a command sign as one of these principals, if their key is here."""
    theirs = [signer.key for signer, name in local_keys(repo, policy).items() if name in among]
    return ["--key", theirs[0]] if theirs and keys.find(repo.config) not in theirs else []


def email(config: dict[str, str]) -> str | None:
    address = os.environ.get("GIT_AUTHOR_EMAIL") or config.get("user.email", "")
    return address if re.fullmatch(r"[^\s@<>]+@[^\s@<>]+", address) else None


def user_name(config: dict[str, str]) -> str:
    """A principal's name for this user."""
    given = (email(config) or config.get("user.name", "")).partition("@")[0].rpartition("+")[2]
    name = re.sub(r"[^\w.]+", "-", given.lower()).strip("-.")[:40]
    return "owner" if name in ("", "owners", AGENT, JUDGE) else name
