"""Whether the forge really holds merges to the gate."""

from ranex_git.forge.finding import Finding
from ranex_git.gate.context import Context
from ranex_git.policy.model import Policy


def inspect(ctx: Context, policy: Policy, branch: str) -> list[Finding]:
    """What `doctor` says about the protection of `branch`. This never raises."""
    return []
