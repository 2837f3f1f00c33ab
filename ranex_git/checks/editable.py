"""Finding the toolchains that would load the user's working files in place of the subject."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ranex_git.checks import files

_QUOTED_PATH = rb"""['"](/[^'"\n]+)['"]"""


class Install(NamedTuple):
    programs: str  # the environment's `bin` folder
    worktree: str  # what it leads into


def _package_folders(prefix: str) -> Iterator[str]:
    yield f"{prefix}/lib/node_modules"
    # Listing /usr/lib would cost more than all the rest, and pip does not install there.
    for entry in files.entries(f"{prefix}/lib") if prefix not in ("/", "/usr") else ():
        if entry.name.startswith(("python", "pypy")):
            yield f"{entry.path}/site-packages"
            yield f"{entry.path}/dist-packages"


def targets(folder: str) -> Iterator[str]:
    """The paths that a folder of Python or Node packages refers to."""
    for entry in files.entries(folder):
        name = entry.name
        if entry.is_symlink():
            yield entry.path
        elif name.startswith("@"):
            yield from targets(entry.path)
        elif name.endswith((".pth", ".egg-link")):
            text = files.read(entry.path)
            lines = (line for line in text.splitlines() if not line.startswith((b"#", b"import")))
            yield from (os.path.join(folder, os.fsdecode(line.rstrip())) for line in lines)
            yield from map(os.fsdecode, re.findall(_QUOTED_PATH, text))
        elif name.endswith(".py") and "editable" in name:
            yield from map(os.fsdecode, re.findall(_QUOTED_PATH, files.read(entry.path)))


def named(text: str) -> set[str]:
    """The `bin` folders that a text may mean: each path is taken for an environment, or in one."""
    exact = re.findall(r"(?<![\w.])~?/[^\s'\"=:;]*/bin(?=/)", text)
    others = re.findall(r"(?<![\w./])~?/[^\s'\"=:;,()]+", text)
    guessed = (re.sub(r"(/bin(/[^/]*)?|/)?$", "/bin", path, count=1) for path in others)
    return set(map(os.path.expanduser, (*exact, *guessed)))


def _program_folders(env: Mapping[str, str], command: Sequence[str]) -> Iterator[str]:
    for folder in filter(os.path.isabs, env["PATH"].split(":")):
        yield folder
        if folder.endswith("/shims"):  # pyenv
            yield from (f"{e.path}/bin" for e in files.entries(f"{folder}/../versions"))
    for word in command:
        yield from named(word)
    yield os.path.expanduser("~/.local/bin")


def installs(
    env: Mapping[str, str], command: Sequence[str], worktrees: Sequence[str]
) -> list[Install]:
    """Those of the environments that are on PATH or named in the command."""
    found = set()
    for programs in dict.fromkeys(_program_folders(env, command)):
        if os.path.basename(programs.rstrip("/")) != "bin":
            continue
        for folder in _package_folders(os.path.dirname(programs.rstrip("/"))):
            for target in targets(folder):
                if "\0" not in target and (worktree := files.leads_into(target, worktrees)):
                    found.add(Install(programs, worktree))
    return sorted(found)
