"""Enrolling and removing keys and principals."""

import os
import re
from collections.abc import Iterator, Sequence

from ranex_git import files
from ranex_git.errors import RanexError
from ranex_git.onboard import editing, writing
from ranex_git.onboard.editing import Addition, Removal
from ranex_git.policy import load
from ranex_git.policy.model import PATH, Policy
from ranex_git.records import sshsig
from ranex_git.records.signer import Signer
from ranex_git.text import decode, some

MAX_KEY_FILE = 1 << 20


def request(person: writing.Principal, policy: Policy | None) -> list[str]:
    """The command that enrols a key. A known address means another machine of that principal."""
    name = person.name
    if policy and person.email and person.email.casefold() in policy.emails:
        return ["git", "ranex", "key", "add", policy.emails[person.email.casefold()], person.key]
    while policy and name in policy.principals:  # a namesake must not get their rights
        name += "-2"
    email = ["--email", person.email] if person.email else []
    return ["git", "ranex", "key", "add", name, person.key, *email]


def public_lines(given: str) -> list[str]:
    """The keys in a file, or the one that was pasted. Of a private key, only its public half."""
    pasted = re.match(r"\s*\S+\s+AAAA", given) and not os.path.exists(given)
    text = given if pasted else decode(files.read(given, MAX_KEY_FILE)).removeprefix("\ufeff")
    if "PRIVATE KEY" in text:
        return [sshsig.public_line(Signer(given).public)]
    lines = [" ".join(line.split()) for line in text.splitlines()]
    if found := [line for line in lines if line and not line.startswith("#")]:
        return found
    raise RanexError(f"{given} holds no key", "`git ranex key` prints the line to use")


def _bare(line: str) -> tuple[str, ...]:
    """A public key without its comment."""
    return tuple(line.split()[:2])


def _additions(
    data: load.Data, name: str, lines: Sequence[str], emails: Sequence[str], roles: Sequence[str]
) -> list[Addition]:
    if unknown := [role for role in roles if role not in data["roles"]]:
        raise RanexError(f"there is no role {unknown[0]}", f"the roles: {', '.join(data['roles'])}")
    known = data["principals"].get(name, {})
    held = set(map(_bare, known.get("keys", ())))
    addresses = [email.casefold() for email in known.get("emails", ())]
    fields = {
        "keys": [line for line in dict.fromkeys(lines) if _bare(line) not in held],
        "emails": [email for email in dict.fromkeys(emails) if email.casefold() not in addresses],
    }
    found = [
        Addition(("roles", role), [name])
        for role in dict.fromkeys(roles)
        if name not in data["roles"][role]
    ]
    if not known:
        return [Addition(("principals",), {name: {k: v for k, v in fields.items() if v}}), *found]
    for field, values in fields.items():
        if field in known:
            found += [Addition(("principals", name, field), [value]) for value in values]
        elif values:
            found.append(Addition(("principals", name), {field: values}))
    return found


def enrol(
    content: bytes,
    branch: str,
    name: str,
    lines: Sequence[str],
    emails: Sequence[str],
    roles: Sequence[str],
) -> bytes:
    data = load.parse(content, PATH, branch)
    return editing.apply(content, branch, _additions(data, name, lines, emails, roles))


def _signer_lists(data: load.Data) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    for role, members in data["roles"].items():
        yield ("roles", role), members
    for name, claim in data.get("claims", {}).items():
        yield ("claims", name, "by"), claim.get("by", [])
    for name, gate in data["gates"].items():
        yield ("gates", name, "review", "by"), gate.get("review", {}).get("by", [])
        for pattern, signers in gate.get("protect", {}).items():
            yield ("gates", name, "protect", pattern), signers


def remove(content: bytes, branch: str, name: str, lines: Sequence[str]) -> bytes:
    """Without these keys of a principal or, if none is given, without any mention of them."""
    data = load.parse(content, PATH, branch)
    if name not in data["principals"]:
        fix = f"the principals: {some(sorted(data['principals']), most=10)}"
        raise RanexError(f"there is no principal {name}", fix)
    if not lines:
        mentions = [Removal(at, name) for at, signers in _signer_lists(data) if name in signers]
        return editing.apply(content, branch, [Removal(("principals",), name), *mentions])
    given, held = {_bare(line) for line in lines}, data["principals"][name]["keys"]
    if not given <= set(map(_bare, held)):
        raise RanexError(f"that is not a key of {name}")
    if given == set(map(_bare, held)):
        fix = f"add another first, or remove the principal: git ranex key remove {name}"
        raise RanexError(f"{name} would have no key left", fix)
    where = "principals", name, "keys"
    return editing.apply(content, branch, [Removal(where, k) for k in held if _bare(k) in given])
