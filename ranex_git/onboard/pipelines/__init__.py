"""The pipelines that `init --ci` writes."""

FORGES = ("github", "gitlab", "gitea")


def write(root: str, forge: str, branch: str) -> list[str]:
    """Write a forge's pipeline under `root`, overwriting nothing. Returns lines to print."""
    return []
