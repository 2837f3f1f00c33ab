"""`key` and `policy`."""

import os
import shlex
import sys
from functools import partial

import click

from ranex_git.cli import output
from ranex_git.cli.commands import options
from ranex_git.cli.commands.setup import tell
from ranex_git.errors import RanexError
from ranex_git.gate.context import Context
from ranex_git.onboard import enrolling, standing, starting
from ranex_git.onboard.writing import Principal
from ranex_git.policy import load
from ranex_git.policy.model import PATH
from ranex_git.records import keys, sshsig
from ranex_git.records.signer import Signer, generate
from ranex_git.store.git import Git
from ranex_git.text import plural


def _context() -> Context | None:
    """None outside a repository, where keys and policy files can still be looked at."""
    return None if Git().attempt("rev-parse", "--git-dir").code else Context()


def _config(ctx: Context | None) -> dict[str, str]:
    if ctx:
        return ctx.repo.config
    names = ("ranex.key", "gpg.format", "user.signingkey", "user.name", "user.email")
    found = {name: os.fsdecode(Git().attempt("config", name).out).strip() for name in names}
    return {name: value for name, value in found.items() if value}


def _show(given: str | None, as_json: bool, made: bool = False) -> int:
    ctx, in_force = _context(), None
    config = _config(ctx)
    path = keys.find(config, given)
    if path is None:
        raise RanexError("there is no signing key", "git ranex key new")
    signer = Signer(path)
    try:
        in_force = standing.policy(ctx) if ctx else None
    except RanexError as error:
        output.warn(error)
    public, fingerprint = sshsig.public_line(signer.public), sshsig.fingerprint(signer.public)
    principal = in_force.keys.get(signer.public) if in_force else None
    me = Principal(standing.user_name(config), public, standing.email(config))
    enrol = None if principal else enrolling.request(me, in_force)
    data = {"path": signer.key, "public": public, "fingerprint": fingerprint}
    tell(as_json, {**data, "principal": principal, "enrol": enrol}, [public])
    if as_json:
        return 0
    # Standard output holds the key alone, for `> ada.pub`.
    lines = [f"file         {signer.key}", f"fingerprint  {fingerprint}"]
    lines.append(f"principal    {principal or 'none: this key is not enrolled'}")
    lines += ["send this to an owner:", f"  {shlex.join(enrol)}"] if enrol else []
    if made and keys.find(config) != path:
        lines += ["to sign with it:", f"  git config ranex.key {shlex.quote(path)}"]
    sys.stdout.flush()
    output.note("\n".join(lines))
    return 0


def _amended(name: str, said: list[str], steps: list[list[str]], as_json: bool) -> int:
    lines = [*said, *(f"next: {shlex.join(argv)}" for argv in steps)]
    tell(as_json, {"principal": name, "changed": bool(steps), "next": steps}, lines)
    return 0


@click.group(invoke_without_command=True)
@options.key
@options.as_json
@click.pass_context
def key(context: click.Context, key: str | None, as_json: bool) -> int:
    """Print the public key in use, its principal, and what to send to an owner.

    \b
    Example:
      git ranex key
    """
    if context.invoked_subcommand and (key or as_json):
        raise click.UsageError(f"options go after `{context.invoked_subcommand}`")
    return 0 if context.invoked_subcommand else _show(key, as_json)


@key.command()
@click.argument("path", required=False)
@options.as_json
def new(path: str | None, as_json: bool) -> int:
    """Make an Ed25519 key, by default in your config folder. Nothing is overwritten.

    \b
    Example:
      git ranex key new ~/.ssh/ranex-ci
    """
    path = os.path.abspath(os.path.expanduser(path or keys.default_path()))
    for file in (path, path + ".pub"):
        if os.path.lexists(file):
            raise RanexError(f"{file} already exists", "name another path: git ranex key new PATH")
    generate(path)
    return _show(path, as_json, made=True)


@key.command()
@click.argument("name")
@click.argument("source", metavar="KEY-OR-FILE", nargs=-1, required=True)
@click.option("--email", "emails", multiple=True, help="An address that they commit with.")
@click.option("--role", "roles", multiple=True, help="A role to give them, such as owners.")
@options.as_json
def add(
    name: str,
    source: tuple[str, ...],
    emails: tuple[str, ...],
    roles: tuple[str, ...],
    as_json: bool,
) -> int:
    """Prepare the amendment that enrols a teammate, or another key of a principal.

    It edits .ranex/policy.yaml, and prints the commands that land the edit.

    \b
    Example:
      git ranex key add grace grace.pub --email grace@example.com --role owners
    """
    lines = enrolling.public_lines(" ".join(source))
    change = partial(enrolling.enrol, name=name, lines=lines, emails=emails, roles=roles)
    old, new, steps = starting.amend(Context().repo, change, f"Enrol {name}")
    what = f"{'updated' if name in old.principals else 'added'} {name} in {PATH}"
    said = [what if steps else f"{PATH} already has that"]
    if name in new.owners:
        said.append(f"{name} is an owner, and this key has an owner's rights")
    if name not in new.emails.values():
        said.append(f"with no --email, {name} is not known as the author of their commits")
    return _amended(name, said, steps, as_json)


@key.command()
@click.argument("name")
@click.argument("source", metavar="[KEY-OR-FILE]", nargs=-1)
@options.as_json
def remove(name: str, source: tuple[str, ...], as_json: bool) -> int:
    """Prepare the amendment that removes one key of a principal, or the whole principal.

    It edits .ranex/policy.yaml, and prints the commands that land the edit.

    \b
    Example:
      git ranex key remove grace
      git ranex key remove ada old-laptop.pub
    """
    lines = enrolling.public_lines(" ".join(source)) if source else []
    what = f"a key of {name}" if source else name
    change = partial(enrolling.remove, name=name, lines=lines)
    _, _, steps = starting.amend(Context().repo, change, f"Remove {what}")
    return _amended(name, [f"removed {what} from {PATH}"], steps, as_json)


@click.group()
def policy() -> None:
    """Work with a policy file.

    \b
    Example:
      git ranex policy check
    """


@policy.command()
@click.argument("file", required=False)
@options.as_json
def check(file: str | None, as_json: bool) -> int:
    """Validate a policy: FILE, or the one in the working tree. Exits 0 or 2.

    \b
    Example:
      git ranex policy check
      git show origin/main:.ranex/policy.yaml | git ranex policy check -
    """
    if file:
        ctx, path = _context(), file
    else:
        ctx = Context()
        path = str(standing.working_file(ctx.repo))
    branch = standing.branch(ctx.repo) if ctx else None
    found = load.read(standing.read_policy(path), file or PATH, branch)
    gates = [gate.name for gate in found.gates]
    parts = {"principal": list(found.principals), "claim": list(found.claims), "gate": gates}
    counts = ", ".join(plural(len(names), noun) for noun, names in parts.items())
    data = {"valid": True, "file": file or PATH, **{f"{n}s": names for n, names in parts.items()}}
    tell(as_json, data, [f"{file or PATH} is valid: {counts}"])
    return 0
