"""The text of a command, with that of the scripts which it starts."""

import os
import re
from collections.abc import Mapping, Sequence

from ranex_git.checks import files

MAX_FILES = 50
MAX_BYTES = 256 << 10
# What a program runs without being told where it is.
_RECIPES = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile"),
    "tox": ("tox.ini",),
    "nox": ("noxfile.py",),
    **dict.fromkeys(("npm", "pnpm", "yarn"), ("package.json",)),
}


def _expanded(text: str, env: Mapping[str, str]) -> str:
    values = {name: value for name, value in env.items() if name != "PATH" and value[:1] == "/"}
    text = re.sub(r"(?<![\w.])~(?=/)", "$HOME", text).replace('"', "")
    return re.sub(r"\$[({]?(\w+)[)}]?", lambda found: values.get(found[1], found[0]), text)


def wording(command: Sequence[str], root: str, env: Mapping[str, str]) -> str:
    """Variables that hold a path are filled in. Files are found from `root`, nearest first."""
    texts = [_expanded(" ".join(command), env)]
    tried: set[str] = set()
    for text in texts:
        words = dict.fromkeys(re.findall(r"[\w./+-]+", text))
        for name in (name for word in words for name in _RECIPES.get(word, (word,))):
            path = os.path.join(root, name)
            if len(texts) <= MAX_FILES and name not in tried and os.path.isfile(path):
                content = files.read(path) if os.path.getsize(path) <= MAX_BYTES else b""
                if b"\0" not in content:
                    texts.append(_expanded(os.fsdecode(content), env))
            tried.add(name)
    return "\n".join(texts)
