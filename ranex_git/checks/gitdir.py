"""Writing a git folder that borrows the user's objects and shares nothing else with them."""

import os
import zlib

from ranex_git.checks import files
from ranex_git.errors import CouldNotRun
from ranex_git.store.git import Git
from ranex_git.store.objects import object_id

# A check's own git reads the user's global settings too; these overrule the ones that matter.
_CONFIG = b"""\
[core]
\trepositoryformatversion = 0
\tbare = false
\tfilemode = true
\tsymlinks = true
\tautocrlf = false
\teol = lf
\tfsmonitor = false
\thooksPath = .git/hooks
\tattributesFile = /dev/null
\texcludesFile = /dev/null
[gc]
\tauto = 0
[maintenance]
\tauto = false
"""
# The same for every run, so that a check learns nothing from it but the tree.
_SIGNATURE = "git-ranex <git-ranex@localhost> 946684800 +0000"


def users(folder: str) -> Git:
    """Git for one of the user's own git folders."""
    return Git.elsewhere(folder, {"GIT_DIR": folder})


def _quoted(path: str) -> bytes:
    escaped = path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return os.fsencode(f'"{escaped}"\n' if "\n" in path else f"{path}\n")


def create(folder: str, head: str, lenders: list[str], config: bytes = b"") -> None:
    """`lenders` are the git folders whose objects it can read."""
    alternates = b"".join(_quoted(os.path.join(lender, "objects")) for lender in lenders)
    files.write(f"{folder}/objects/info/alternates", alternates)
    files.write(f"{folder}/config", _CONFIG + config)
    files.write(f"{folder}/HEAD", f"{head}\n".encode())
    os.makedirs(f"{folder}/refs", exist_ok=True)


def lone_commit(tree: str) -> tuple[str, dict[str, bytes]]:
    """A parentless commit of `tree`: its id, and the file that stores it."""
    body = f"tree {tree}\nauthor {_SIGNATURE}\ncommitter {_SIGNATURE}\n\nSubject\n".encode()
    oid = object_id("commit", body)
    return oid, {
        f"objects/{oid[:2]}/{oid[2:]}": zlib.compress(b"commit %d\0%s" % (len(body), body))
    }


def history(common_dir: str, commit: str) -> dict[str, bytes]:
    """The files that give `commit` the tags of its ancestors."""
    git = users(common_dir)
    boundary = files.read(os.path.join(common_dir, "shallow")).split()
    if boundary and not set(boundary).isdisjoint(git.run("rev-list", commit).split()):
        message = "the claim needs history, and this clone is shallow"
        raise CouldNotRun(message, "git fetch --unshallow --tags")
    form = "--format=%(objectname) %(refname)"
    return {"packed-refs": git.run("for-each-ref", form, f"--merged={commit}", "refs/tags")}
