"""Adding keys to a policy's text, with its comments and layout left as they are."""

import json
import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from ranex_git import files
from ranex_git.errors import RanexError
from ranex_git.onboard import writing
from ranex_git.policy import load
from ranex_git.policy.model import PATH, Policy
from ranex_git.records import sshsig
from ranex_git.records.signer import Signer
from ranex_git.text import decode

MAX_KEY_FILE = 1 << 20
# Where in the policy, and a list or mapping of one entry to add there.
Addition = tuple[tuple[str, ...], Any]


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


def _additions(
    data: load.Data, name: str, lines: Sequence[str], emails: Sequence[str], roles: Sequence[str]
) -> list[Addition]:
    if unknown := [role for role in roles if role not in data["roles"]]:
        raise RanexError(f"there is no role {unknown[0]}", f"the roles: {', '.join(data['roles'])}")
    known = data["principals"].get(name, {})
    held = [key.split()[:2] for key in known.get("keys", ())]
    addresses = [email.casefold() for email in known.get("emails", ())]
    fields = {
        "keys": [line for line in dict.fromkeys(lines) if line.split()[:2] not in held],
        "emails": [email for email in dict.fromkeys(emails) if email.casefold() not in addresses],
    }
    found: list[Addition] = [
        (("roles", role), [name])
        for role in dict.fromkeys(roles)
        if name not in data["roles"][role]
    ]
    if not known:
        return [(("principals",), {name: {k: v for k, v in fields.items() if v}}), *found]
    for field, values in fields.items():
        if field in known:
            found += [(("principals", name, field), [value]) for value in values]
        elif values:
            found.append((("principals", name), {field: values}))
    return found


def _last(node: yaml.Node) -> yaml.Node:
    child: yaml.Node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return child


def _in_flow(text: str, node: yaml.Node, entry: object) -> tuple[int, str]:
    is_json = text.lstrip().startswith("{")
    written = (json.dumps(entry) if is_json else writing.dump(entry, True)).strip()[1:-1]
    if not node.value:
        return node.end_mark.index - 1, written
    return _last(node).end_mark.index, f", {written}"


def _in_block(text: str, node: yaml.Node, entry: object) -> tuple[int, str]:
    first = node.value[0][0] if isinstance(node, yaml.MappingNode) else node.value[0]
    line = text[first.start_mark.index - first.start_mark.column : first.start_mark.index]
    indent = line[: len(line) - len(line.lstrip())]
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = _last(node)
    end = len(text[: node.end_mark.index].rstrip())
    end += len(re.split(r"\r?\n", text[end:], maxsplit=1)[0])
    written = writing.dump(entry, False if isinstance(entry, list) else None)
    newline = "\r\n" if "\r\n" in text else "\n"
    return end, "".join(newline + indent + part for part in written.splitlines())


def _insert(text: str, where: tuple[str, ...], entry: object) -> str:
    node: Any = yaml.compose(text, yaml.SafeLoader)
    for part in where:
        node = {key.value: value for key, value in node.value}[part]
    at, written = (_in_flow if node.flow_style else _in_block)(text, node, entry)
    return text[:at] + written + text[at:]


def _applied(data: load.Data, additions: Sequence[Addition]) -> load.Data:
    result: load.Data = json.loads(json.dumps(data))  # values that an anchor shares come apart
    for where, entry in additions:
        target: Any = result
        for part in where:
            target = target[part]
        if isinstance(target, list):
            target.extend(entry)
        else:
            target.update(entry)
    return result


def enrol(
    content: bytes,
    branch: str,
    name: str,
    lines: Sequence[str],
    emails: Sequence[str],
    roles: Sequence[str],
) -> bytes:
    """A valid policy that differs from `content` by just this."""
    data = load.parse(content, PATH, branch)
    additions = _additions(data, name, lines, emails, roles)
    if not additions:
        return content
    try:
        wanted = load.parse(json.dumps(_applied(data, additions)).encode(), PATH, branch)
    except RanexError as error:
        raise RanexError(error.message.removeprefix(f"{PATH}:1: "), error.fix) from None
    encoding = json.detect_encoding(content)
    text = content.decode(encoding)
    # With anchors, an insertion can land in the wrong place or reach more than it should.
    with suppress(RanexError, yaml.YAMLError, KeyError):
        for where, entry in additions:
            text = _insert(text, where, entry)
        if load.parse(text.encode(encoding), PATH, branch) == wanted:
            return text.encode(encoding)
    steps = (f"add to {'.'.join(at)}: {json.dumps(entry)[1:-1]}" for at, entry in additions)
    raise RanexError(f"the layout of {PATH} cannot be edited safely", "\n".join(steps))


def save(path: Path, content: bytes) -> None:
    """Replace the policy file in one step, and keep its mode."""
    draft = path.with_name(f".policy.{os.getpid()}")
    try:
        draft.write_bytes(content)
        shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
