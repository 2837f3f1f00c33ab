"""Which key signs."""

import os
from collections.abc import Mapping

from ranex_git.resources import config_folder

LITERAL = "key::"  # git's prefix for a public key whose private half is in the agent


def default_path(name: str = "id_ed25519") -> str:
    """Where `init` keeps a key that it made."""
    return os.path.join(config_folder(), name)


def _from_git(config: Mapping[str, str]) -> str | None:
    key = config.get("user.signingkey") if config.get("gpg.format") == "ssh" else None
    return LITERAL + key if key and key.startswith("ssh-") else key


def find(config: Mapping[str, str], given: str | None = None) -> str | None:
    """A path, or a literal key."""
    named = given or os.environ.get("RANEX_KEY") or config.get("ranex.key")
    key = named or _from_git(config)
    if key:
        return key if key.startswith(LITERAL) else os.path.abspath(os.path.expanduser(key))
    return default_path() if os.path.exists(default_path()) else None


def private_paths(config: Mapping[str, str], in_use: str) -> tuple[str, ...]:
    """Every signing key that we know of, so that checks and judges are kept from them all."""
    named = (config.get("ranex.key"), config.get("ranex.judgekey"), _from_git(config), in_use)
    passed = (os.environ.get("RANEX_KEY"), os.environ.get("RANEX_JUDGE_KEY"))
    keys = (key for key in (*named, *passed) if key and not key.startswith(LITERAL))
    paths = {os.path.abspath(os.path.expanduser(key.removesuffix(".pub"))) for key in keys}
    return tuple(sorted(filter(os.path.isfile, paths)))
