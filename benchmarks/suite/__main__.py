import os
import platform
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from suite import day, history, peers, review, scaling, sharing

SECTIONS = {m.__name__.split(".")[1]: m for m in (peers, history, sharing, review, scaling, day)}


def isolate(home: Path) -> None:
    for name in [name for name in os.environ if name.startswith(("GIT_", "RANEX_", "XDG_"))]:
        del os.environ[name]
    (home / ".gitconfig").write_text(
        "[user]\nname = Author\nemail = author@example.com\n"
        "[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[receive]\nautogc = false\n"
    )
    os.environ.update(HOME=str(home), GIT_CONFIG_NOSYSTEM="1")


def main(names: list[str]) -> None:
    if unknown := set(names) - set(SECTIONS):
        sys.exit(f"no section {unknown.pop()}; there are: {', '.join(SECTIONS)}")
    git = subprocess.run(["git", "version"], capture_output=True, text=True).stdout.strip()
    tools = ", ".join(f"{name} {version(name)}" for name in ("in-toto", "pre-commit", "prek"))
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    print(f"{git}, {tools}")
    for name in names or SECTIONS:
        with tempfile.TemporaryDirectory() as folder:
            isolate(Path(folder))
            print(f"\n## {SECTIONS[name].__doc__}", flush=True)
            SECTIONS[name].measure(Path(folder))


main(sys.argv[1:])
