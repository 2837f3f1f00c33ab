"""Whether the gate here does what its user thinks it does."""

import os
import re
import shlex
import shutil
import stat
from collections.abc import Callable, Iterator

from ranex_git.checks import sandbox
from ranex_git.errors import RanexError
from ranex_git.forge.finding import Finding, Level
from ranex_git.gate import enforcing, question, sides
from ranex_git.gate.context import Context
from ranex_git.kernel.inputs import Basis
from ranex_git.onboard import standing, wiring
from ranex_git.policy import load
from ranex_git.policy.model import PATH, Policy
from ranex_git.records import keys, sshsig
from ranex_git.records.signer import Signer
from ranex_git.store import notes, transport
from ranex_git.store.repository import Repository
from ranex_git.text import some


def _policy(ctx: Context) -> Iterator[Finding]:
    side = sides.authority(ctx)
    head = ctx.objects.resolve("HEAD")
    written = not ctx.repo.bare and standing.working_file(ctx.repo).exists()
    if written and not (head and ctx.policy_blob(head)):
        yield Finding(Level.problem, f"{PATH} is not committed", "git add .ranex && git commit")
        return
    ruling = question.ruling(ctx, side, head, side.branch)
    ctx.policy(ruling.blob, side.branch)
    if ruling.basis is Basis.BASE:
        yield Finding(Level.ok, f"the policy on {ruling.source} is valid")
    else:
        message = f"the policy has not landed on {sides.short(side.branch)} yet"
        yield Finding(Level.warning, message, "git ranex run, then push")


def _working_policy(repo: Repository) -> Iterator[Finding]:
    if not repo.bare and (path := standing.working_file(repo)).exists():
        try:
            load.parse(standing.read_policy(str(path)), PATH, standing.branch(repo))
        except RanexError as error:
            yield Finding(Level.warning, f"in the working tree, {error.message}", error.fix)


def _key(what: str, path: str | None, policy: Policy | None) -> Iterator[Finding]:
    signer = Signer(path)
    name = policy and policy.keys.get(signer.public)
    if name:
        yield Finding(Level.ok, f"{what} {signer.key} is {name}'s")
    elif policy:
        message = f"{what} {sshsig.fingerprint(signer.public)} is not in the policy"
        fix = f"send an owner what `git ranex key --key {shlex.quote(signer.key)}` prints"
        yield Finding(Level.problem, message, fix)
    private = os.path.isfile(signer.key) and not signer.key.endswith(".pub")
    if private and os.stat(signer.key).st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        fix = f"chmod 600 {shlex.quote(signer.key)}"
        yield Finding(Level.problem, f"{signer.key} is open to other users", fix)
    if not signer.in_the_clear and not shutil.which("ssh-keygen"):
        yield Finding(Level.problem, f"{what} signs through ssh-keygen", "install OpenSSH")


def _owners(repo: Repository, policy: Policy) -> Iterator[Finding]:
    if sum(name in policy.owners for name in policy.keys.values()) == 1:
        message = "there is one owner key: if it is lost, nobody can amend the policy"
        fix = f"enrol a spare: git ranex key add {min(policy.owners)} FILE.pub"
        yield Finding(Level.warning, message, fix)
    if "ranex.judgekey" in repo.config and "ranex.judge" not in repo.config:
        message = "no judge program is named, so the judge's key signs for any that is typed"
        yield Finding(Level.warning, message, "git config ranex.judge 'CMD'")
    here = standing.local_keys(repo, policy) if any(gate.review for gate in policy.gates) else {}
    others = sorted(set(here.values()) - policy.owners)
    for signer, name in here.items():
        if others and name in policy.owners and signer.in_the_clear:
            message = f"the owner key {signer.key} has no passphrase, so {some(others)} can use it"
            yield Finding(Level.warning, message, f"ssh-keygen -p -f {shlex.quote(signer.key)}")


def _sandbox(policy: Policy | None) -> Iterator[Finding]:
    needing = [c.name for c in policy.claims.values() if c.sandbox_required] if policy else []
    fix = "on Linux, install bubblewrap and allow user namespaces"
    if sandbox.available():
        yield Finding(Level.ok, "checks run in a sandbox")
    elif needing:
        yield Finding(Level.problem, f"there is no sandbox, so {some(needing)} cannot run", fix)
    else:
        yield Finding(Level.warning, "there is no sandbox, so a check can read your keys", fix)


def _writes_notes(refspec: str) -> bool:
    start, star, _ = refspec.partition(":")[2].partition("*")
    return any(ref.startswith(start) if star else ref == start for ref in notes.SHARED)


def _remote(repo: Repository, remote: str) -> Iterator[Finding]:
    setting = f"remote.{remote}.fetch"
    for refspec in os.fsdecode(repo.git.attempt("config", "--get-all", setting).out).split():
        if _writes_notes(refspec):
            # Even an unforced one deletes them under --prune.
            level = Level.problem if refspec.startswith("+") else Level.warning
            unset = shlex.join(["git", "config", "--fixed-value", "--unset", setting, refspec])
            message = f"fetching {refspec} from {remote} can erase records that were not shared"
            yield Finding(level, message, f"{unset}; `git ranex sync` fetches them safely")
    pushed = os.fsdecode(repo.git.attempt("config", "--get-all", f"remote.{remote}.push").out)
    if repo.flag(f"remote.{remote}.mirror") or re.search(r"(?m)^\+?refs/(ranex/)?\*", pushed):
        message = f"a push to {remote} publishes refs/ranex/, which holds the logs of checks"
        fix = f"unset remote.{remote}.mirror, and push only refs/heads/ and refs/tags/"
        yield Finding(Level.warning, message, fix)


def _sharing(ctx: Context) -> Iterator[Finding]:
    repo = ctx.repo
    for name in repo.remotes:
        yield from _remote(repo, name)
    remote = sides.default_remote(repo)
    if remote and not enforcing.shares_with(ctx, remote):
        fix = f"git config remote.{remote}.ranex true"
        yield Finding(Level.warning, f"a push does not share records with {remote}", fix)
    if remote and transport.Exchange(repo, remote).unsent():
        message = f"some records or verdicts are not on {remote} yet"
        yield Finding(Level.warning, message, "git ranex sync")
    if repo.remotes and not remote and not repo.bare:
        fix = f"git config --unset remote.{repo.remotes[0]}.ranex"
        yield Finding(Level.warning, "every remote is exempt, so no push is gated", fix)
    if not repo.remotes and not repo.bare:
        message = "there is no remote, so nothing stops a plain commit or a fast-forward"
        yield Finding(Level.warning, message, "land with `git ranex merge`, or add a remote")
    if "ranex.recover" in repo.config:
        message = "ranex.recover is set, which admits one policy without an owner's signature"
        yield Finding(Level.warning, message, "git config --unset ranex.recover")


def _forge(ctx: Context, policy: Policy) -> Iterator[Finding]:
    from ranex_git.forge import protection

    yield from protection.inspect(ctx, policy, standing.branch(ctx.repo))


def _surviving(check: Callable[[], Iterator[Finding]]) -> Iterator[Finding]:
    """What stops one check is a finding, and the others go on."""
    try:
        yield from check()
    except RanexError as error:
        yield Finding(Level.problem, error.message, error.fix)


def examine(ctx: Context) -> list[Finding]:
    repo = ctx.repo
    found = [Finding(Level.ok, repo.git.text("version")), *_surviving(lambda: _policy(ctx))]
    try:
        policy = standing.policy(ctx)
    except RanexError:
        policy = None  # `_policy` has said why
    checks = [lambda: _working_policy(repo), lambda: wiring.examine(repo), lambda: _sharing(ctx)]
    if not repo.bare:
        checks.append(lambda: _key("the key", keys.find(repo.config), policy))
        if judge := repo.config.get("ranex.judgekey"):
            checks.append(lambda: _key("the judge's key", keys.find({}, judge), policy))
        checks.append(lambda: _sandbox(policy))
    if policy:
        checks += [lambda: _owners(repo, policy), lambda: _forge(ctx, policy)]
    return list(dict.fromkeys([*found, *(one for check in checks for one in _surviving(check))]))
