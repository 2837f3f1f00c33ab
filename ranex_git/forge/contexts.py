"""The names of the statuses."""

import re
from urllib.parse import quote

from ranex_git.gate.sides import TAGS, short
from ranex_git.policy.model import Gate, Policy

PREFIX = "ranex/"
_UNSTORABLE = re.compile("[\ud800-\udfff\U00010000-\U0010ffff]")  # GitHub refuses these


def _name(gate: Gate, target: str, policy_branch: str) -> str:
    """A status belongs to a commit and a verdict to a target, so no two targets share a name."""
    only = {ref for ref in gate.refs if not ref.startswith(TAGS)} == {target}
    plain = only or target == policy_branch
    name = PREFIX + gate.name + ("" if plain else f"@{short(target)}")
    return _UNSTORABLE.sub(lambda match: quote(match[0], errors="surrogatepass"), name)


def names(policy: Policy, target: str, policy_branch: str) -> list[str]:
    return [_name(gate, target, policy_branch) for gate in policy.gates_for(target)]
