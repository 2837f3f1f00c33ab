import os
import shutil

import pytest


def need(program):
    """The path of an outside program. Without it a test skips, except in CI, where it fails."""
    found = shutil.which(program)
    if not found:
        unavailable(f"{program} is not installed")
    return found


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
