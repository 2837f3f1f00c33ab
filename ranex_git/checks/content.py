"""Finding what a tree needs beyond its repository's own objects: submodules, LFS, lazy blobs."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from ranex_git.checks import files, gitdir
from ranex_git.checks.model import Source
from ranex_git.errors import CouldNotRun
from ranex_git.store.objects import EMPTY_TREE
from ranex_git.text import printable

# Nothing is downloaded, and no `.lfsconfig` can leave a pointer in place of a file.
LFS_CONFIG = b"""\
[filter "lfs"]
\tprocess = git-lfs filter-process
\trequired = true
[lfs]
\turl = file:///dev/null
\tfetchinclude =
\tfetchexclude =
\tskipdownloaderrors = false
"""


def _modules(folder: str) -> Iterator[str]:
    for entry in files.entries(folder):
        if os.path.isfile(f"{entry.path}/HEAD"):
            yield entry.path
            yield from _modules(f"{entry.path}/modules")
        elif entry.is_dir(follow_symlinks=False):
            yield from _modules(entry.path)


def submodule(source: Source, path: str, commit: str) -> tuple[str, str]:
    """The git folder that has a submodule's commit, and that commit's tree."""
    linked = [entry.path for entry in files.entries(f"{source.common_dir}/worktrees")]
    found = [m for owner in (source.common_dir, *linked) for m in _modules(f"{owner}/modules")]
    found += filter(os.path.isdir, (f"{top}/{path}/.git" for top in source.worktrees))
    found.sort(key=lambda folder: os.path.basename(folder) != os.path.basename(path))
    for folder in found:
        # The work tree that its config names may be gone.
        git = gitdir.users(folder)
        git.env.update(GIT_WORK_TREE=folder, GIT_NO_LAZY_FETCH="1")
        answer = git.attempt("rev-parse", "-q", "--verify", f"{commit}^{{tree}}")
        if not answer.code:
            return os.path.realpath(folder), answer.out.decode().strip()
    raise CouldNotRun(
        f"submodule {printable(path)} needs commit {commit}, which is not in this clone",
        "check out the subject, then: git submodule update --init --recursive",
    )


def lend_lfs(lender: str, trusted: str) -> str:
    """A stand-in git folder for the user's LFS store: git-lfs reads those of its alternates."""
    storage = os.fsdecode(gitdir.users(lender).attempt("config", "lfs.storage").out).strip()
    folder = f"{trusted}/store"
    os.makedirs(f"{folder}/objects", exist_ok=True)
    with suppress(FileNotFoundError):
        os.unlink(f"{folder}/lfs")
    os.symlink(os.path.join(lender, storage or "lfs"), f"{folder}/lfs")
    return folder


def is_partial(lender: str) -> bool:
    return any(e.name.endswith(".promisor") for e in files.entries(f"{lender}/objects/pack"))


def fetch_command(tree: str) -> tuple[str, ...]:
    """A diff makes a partial clone fetch all the blobs that it lacks in one request."""
    return ("diff", "--shortstat", EMPTY_TREE, tree)


def failure(error: str, lender: str, tree: str, prefix: str) -> CouldNotRun:
    """Why git could not check out a tree."""
    if re.search(r"git-lfs: (command )?not found|cannot run git-lfs", error):
        return CouldNotRun("the tree has LFS files, and git-lfs is not on PATH", "install git-lfs")
    if lfs := re.search(r"fatal: (.*): smudge filter lfs failed", error):
        message = f"the LFS content of {printable(prefix + lfs[1])} is not in this clone"
        return CouldNotRun(message, "git lfs fetch REMOTE COMMIT")
    reason = printable(error.partition("\n")[0])
    message = f"cannot check out {printable(prefix) or 'the tree'}: {reason}"
    if is_partial(lender):
        fetch = " ".join(("git", *fetch_command(tree)))
        return CouldNotRun(message, f"fetch what this partial clone lacks: {fetch}")
    return CouldNotRun(message, "check the free space, and run `git fsck`")
