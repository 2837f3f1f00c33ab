"""What GitHub and Gitea require before a merge."""

from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import quote

from ranex_git.forge.client import Client, Refused
from ranex_git.forge.model import dig, items


class Rules(NamedTuple):
    required: dict[str, bool]  # each status, and whether only one app may post it
    current: bool | None  # a merge is always onto the judged tip; None if the token cannot see
    admins_bypass: bool = False
    unguarded: str = ""  # a way round the status


def _optional(read: Callable[[], Any]) -> Any:
    """None for what needs an administrator's token, a newer server or another plan."""
    try:
        return read()
    except Refused as error:
        if error.code not in (403, 404):
            raise
    return None


def _classic(client: Client, branch: str) -> Rules:
    checks = dig(client.get(f"/branches/{branch}"), "protection.required_status_checks", object())
    level = dig(checks, "enforcement_level", "off")
    if level == "off":
        return Rules({}, False)
    required = dict.fromkeys(map(str, items(checks, "contexts")), False)
    required |= {dig(c, "context", ""): dig(c, "app_id", 0) > 0 for c in items(checks, "checks")}
    full = _optional(lambda: client.get(f"/branches/{branch}/protection"))
    strict = None if full is None else dig(full, "required_status_checks.strict", False)
    return Rules(required, strict, level == "non_admins")


def github(client: Client, name: str) -> Rules:
    branch = quote(name, errors="surrogateescape")
    found = _classic(client, branch)
    required, current = dict(found.required), found.current
    for rule in _optional(lambda: list(client.pages(f"/rules/branches/{branch}"))) or ():
        checks = items(rule, "parameters.required_status_checks")
        for check in checks:
            context = dig(check, "context", "")
            required[context] = required.get(context) or dig(check, "integration_id", 0) > 0
        strict = dig(rule, "parameters.strict_required_status_checks_policy", False)
        if (checks and strict) or dig(rule, "type", "") == "merge_queue":
            current = True
    return found._replace(required=required, current=current)


def gitea(client: Client, name: str) -> Rules:
    found = client.get(f"/branches/{quote(name, errors='surrogateescape')}")
    if not dig(found, "enable_status_check", False):
        return Rules({}, False)
    required = dict.fromkeys(map(str, items(found, "status_check_contexts")), False)
    rule_name = dig(found, "effective_branch_protection_name", "")  # shown to administrators
    path = f"/branch_protections/{quote(rule_name, safe='')}"
    rule = rule_name and _optional(lambda: client.get(path))
    if not rule:
        return Rules(required, None)
    binds_admins = any(
        dig(rule, k, False) for k in ("block_admin_merge_override", "apply_to_admins")
    )
    pushes = dig(rule, "enable_push", False) or dig(rule, "unprotected_file_patterns", "")
    return Rules(
        required,
        dig(rule, "block_on_outdated_branch", False),
        not binds_admins,
        "direct pushes need no status" if pushes else "",
    )
