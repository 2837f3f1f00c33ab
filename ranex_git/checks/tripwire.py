"""Stops a check's Python from loading the user's working files, where there is no sandbox.

A copy of this file is the check's `sitecustomize`, so it runs on Pythons older than ours.
"""

import os
import sys

_CODE = (".py", ".pyc", ".pyi", ".so")


def arm(forbidden: "tuple[str, ...]", own: str, alarm: str) -> None:
    prefixes = tuple(os.path.join(folder, "") for folder in forbidden)
    realpath = os.path.realpath

    def audit(event: str, args: "tuple[object, ...]") -> None:
        if event != "open" and event != "import":
            return
        path = args[0 if event == "open" else 1]
        real = realpath(path) if isinstance(path, str) and path.endswith(_CODE) else ""
        if real.startswith(prefixes) and not real.startswith(own):
            descriptor = os.open(alarm, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
            os.write(descriptor, os.fsencode(real))
            os.close(descriptor)
            raise PermissionError(f"{path} is not part of the commit")

    sys.addaudithook(audit)
    _step_aside()


def _step_aside() -> None:
    """Load the `sitecustomize` that this one shadows."""
    folder = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    this = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = this
