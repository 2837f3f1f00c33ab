"""What a policy must satisfy beyond its schema."""

import unicodedata
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from ranex_git import documents
from ranex_git.documents import Document
from ranex_git.documents.tree import Path, quoted, suggest
from ranex_git.policy import keys, paths
from ranex_git.policy.model import Gate, Policy, ReviewRule
from ranex_git.text import plural

VERSION = 1
RESERVED = ("review", "scope", "protect", "history", "policy", "unclassified")


def well_formed(content: bytes, name: str) -> Document:
    """A policy that `build` can take."""
    text = documents.decode(content, name, "policy")
    keys.refuse_private(text, name)
    document = documents.read(text, name, "policy")
    _version(document)
    data = document.checked()
    _names(document)
    _principals(document)
    for role, members in data["roles"].items():
        _members(document, role, members)
    for claim, definition in data.get("claims", {}).items():
        _claim(document, ("claims", claim), definition)
    for gate, definition in data["gates"].items():
        _gate(document, ("gates", gate), definition)
    return document


def workable(document: Document, policy: Policy, branch: str | None) -> None:
    """Refuse a policy under which some change could never land."""
    for gate in policy.gates:
        if gate.review:
            _quorum(document, policy, gate, gate.review)
    if branch is not None:
        _amendable(document, policy, branch)


def _version(document: Document) -> None:
    """This comes before the schema, which would blame the keys of a later version."""
    version = document.data.get("version") if isinstance(document.data, dict) else None
    if isinstance(version, int) and version > VERSION:
        message = f"is {version}, and this git ranex reads version {VERSION}"
        raise document.error(("version",), message, "upgrade git-ranex")


def _is_safe(name: str) -> bool:
    """The schema has already judged the ASCII characters."""
    letters = (c.isascii() or c.isalnum() or unicodedata.category(c)[0] == "M" for c in name)
    return all(letters) and bool(name.strip("."))


def _names(document: Document) -> None:
    data = document.data
    for section in ("principals", "roles", "claims", "gates"):
        for name in data.get(section, ()):
            where = (section, name)
            if not _is_safe(name):
                fix = "use letters, digits and `_ . - :`, and more than dots"
                raise document.error(where, "is not allowed as a name", fix)
            if section == "roles" and name in data["principals"]:
                raise document.error(where, "is both a role and a principal", "rename one of them")
            if section == "claims" and name in RESERVED:
                fix = f"rename the claim; verdicts use {', '.join(RESERVED)}"
                raise document.error(where, "is a reserved name", fix)


def _identifiers(document: Document, name: str) -> Iterator[tuple[Path, bytes | str]]:
    principal = document.data["principals"][name]
    for index, key in enumerate(principal["keys"]):
        where = ("principals", name, "keys", index)
        yield where, keys.identity(document, where, key)
    for index, email in enumerate(principal.get("emails", ())):
        yield ("principals", name, "emails", index), email.casefold()


def _principals(document: Document) -> None:
    holders: dict[bytes | str, str] = {}
    for name in document.data["principals"]:
        for where, identifier in _identifiers(document, name):
            if (holder := holders.setdefault(identifier, name)) != name:
                noun = "key" if isinstance(identifier, bytes) else "address"
                message = f"this {noun} also belongs to {quoted(holder)}"
                raise document.error(where, message, f"give each {noun} to one principal only")


def _defined(
    document: Document, where: Path, names: list[str], noun: str, *sections: Collection[str]
) -> None:
    for index, name in enumerate(names):
        if not any(name in section for section in sections):
            known = (each for section in sections for each in section)
            fix = suggest(name, known, f"define that {noun}, or remove the name")
            raise document.error((*where, index), f"there is no {noun} {quoted(name)}", fix)


def _members(document: Document, role: str, members: list[str]) -> None:
    for index, name in enumerate(members):
        if name in document.data["roles"]:
            message = f"{quoted(name)} is a role, and roles do not nest"
            raise document.error(("roles", role, index), message, "list its principals here")
    _defined(document, ("roles", role), members, "principal", document.data["principals"])


def _signers(document: Document, where: Path, names: list[str]) -> None:
    roles, principals = document.data["roles"], document.data["principals"]
    _defined(document, where, names, "role or principal", roles, principals)
    if all(roles.get(name) == [] for name in names):
        raise document.error(where, "names only empty roles", "add a principal who can sign")


def _claim(document: Document, where: Path, claim: dict[str, Any]) -> None:
    for key in ("run", "setup"):
        if key in claim:
            _command(document, (*where, key), claim[key])
    if claim.get("history") and "inputs" in claim:
        message = "cannot be used with `history: true`, which shows the check every path"
        raise document.error((*where, "inputs"), message, "remove one of the two")
    for key in ("keep", "inputs"):
        paths.check_all(document, (*where, key), claim.get(key, []))
    for format, patterns in claim.get("report", {}).items():
        paths.check_all(document, (*where, "report", format), patterns)
    _environment(document, (*where, "env"), claim.get("env", []))
    if "by" in claim:
        _signers(document, (*where, "by"), claim["by"])


def _command(document: Document, where: Path, command: str | list[str]) -> None:
    lines = command.split("\n") if isinstance(command, str) else command[:1]
    if all(line.strip()[:1] in ("", "#") for line in lines):
        raise document.error(where, "has no command", "write the command to run")
    if isinstance(command, str) and "\xa0" in command:
        fix = "replace it with a plain space, or write the command as a list"
        raise document.error(where, "has a no-break space, where the shell does not split", fix)
    if isinstance(command, list) and command[0].startswith("-"):
        fix = "start with the program; put a shell test such as `[ -f x ]` in quotes"
        raise document.error(where, "is a list that starts with an option", fix)


def _environment(document: Document, where: Path, entries: list[str]) -> None:
    seen: dict[str, str] = {}
    for index, entry in enumerate(entries):
        name = entry.partition("=")[0]
        if seen.setdefault(name, entry) != entry:
            raise document.error((*where, index), f"{quoted(name)} is given twice", "remove one")


def _gate(document: Document, where: Path, gate: dict[str, Any]) -> None:
    for index, ref in enumerate(gate["refs"]):
        paths.check_ref(document, (*where, "refs", index), ref)
    if not gate.get("require") and "review" not in gate:
        message = "requires nothing, so it cannot block"
        raise document.error(where, message, "name a claim in `require`, or add `review`")
    claims = document.data.get("claims", {})
    _defined(document, (*where, "require"), gate.get("require", []), "claim", claims)
    if "review" in gate:
        _signers(document, (*where, "review", "by"), gate["review"]["by"])
    for pattern, names in gate.get("protect", {}).items():
        paths.check(document, (*where, "protect", pattern), pattern)
        _signers(document, (*where, "protect", pattern), names)


def _submitters(policy: Policy, rules: Iterable[ReviewRule]) -> set[str]:
    """Who can submit a change and leave enough others to approve it."""
    indispensable = (rule.by for rule in rules if len(rule.by) <= rule.quorum)
    return set(policy.principals).difference(*indispensable)


def _quorum(document: Document, policy: Policy, gate: Gate, rule: ReviewRule) -> None:
    where = ("gates", gate.name, "review")
    needs = f"needs {plural(rule.quorum, 'approval')}"
    if len(rule.by) < rule.quorum:
        message = f"{needs}, but `by` has {plural(len(rule.by), 'principal')}"
        raise document.error((*where, "count"), message, "lower `count`, or add to `by`")
    for name in gate.require:
        producers = policy.claims[name].by or frozenset()
        if len(producers) == 1:
            rule = rule._replace(by=rule.by - producers)
        if len(rule.by) < rule.quorum:
            message = f"{needs}, but a reviewer is the only one who may run {quoted(name)}"
            fix = "add a signer to that claim's `by`: nobody approves their own evidence"
            raise document.error(where, message, fix)
    if not _submitters(policy, [rule]):
        message = f"{needs} from others than the submitter, so no change could be approved"
        raise document.error(where, message, "add a principal, lower `count`, or remove `review`")


def _amendable(document: Document, policy: Policy, branch: str) -> None:
    gates = policy.gates_for(branch)
    if not gates:
        message = f"no gate matches the policy branch {branch}"
        raise document.error(("gates",), message, f"add {branch} to the `refs` of a gate")
    # If anyone can submit, an owner can take part: as a reviewer, or else as the submitter.
    if not _submitters(policy, (gate.review for gate in gates if gate.review)):
        message = (
            f"no owner could get an amendment approved on {branch}: "
            "its gates need every principal as a reviewer, which leaves nobody to submit"
        )
        raise document.error(("gates",), message, "add a principal, or lower a `count`")
