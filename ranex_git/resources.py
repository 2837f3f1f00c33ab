"""Where the shipped files and the user's own folders are."""

import os

_PACKAGE = os.path.dirname(__file__)


def shipped(folder: str, name: str) -> bytes:
    """A file of `schemas/` or `hooks/`: inside the package in a wheel, beside it in a checkout."""
    root = _PACKAGE if os.path.isdir(os.path.join(_PACKAGE, folder)) else os.path.dirname(_PACKAGE)
    with open(os.path.join(root, folder, name), "rb") as file:
        return file.read()


def _user_folder(variable: str, default: str) -> str:
    root = os.environ.get(variable, "")
    return os.path.join(root if os.path.isabs(root) else os.path.expanduser(default), "git-ranex")


def config_folder() -> str:
    """Holds the keys that `init` makes."""
    return _user_folder("XDG_CONFIG_HOME", "~/.config")


def cache_folder() -> str:
    """Holds the private checkouts."""
    return _user_folder("XDG_CACHE_HOME", "~/.cache")
