"""Making merges without a working tree, and moving a branch that may have one."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from ranex_git.errors import RanexError
from ranex_git.store.git import Git, succeeded
from ranex_git.store.objects import Commit
from ranex_git.store.repository import Repository
from ranex_git.text import some

# A commit that stands for a merge not yet made gets the same id every time.
_STAND_IN = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in {"NAME": "git ranex", "EMAIL": "", "DATE": "@1000000000 +0000"}.items()
}
_QUIETLY = ("-c", "core.hooksPath=/dev/null", "-c", "gc.auto=0", "-c", "maintenance.auto=false")


def merged_tree(repo: Repository, tip: str, commit: str) -> str:
    result = repo.git.attempt("merge-tree", "--write-tree", "--name-only", "-z", tip, commit)
    tree, *conflicts = os.fsdecode(result.out).partition("\0\0")[0].split("\0")
    if result.code == 1 and tree:
        message = f"{commit[:7]} conflicts with {tip[:7]} in {some(conflicts)}"
        raise RanexError(message, "rebase it, or merge the target into it")
    succeeded(result, "merge-tree")
    return tree


def commit_tree(
    repo: Repository,
    tree: str,
    parents: Sequence[str],
    message: str,
    identity: Mapping[str, str] | None = None,
    sign: bool = False,
) -> Commit:
    git = Git(env={**repo.git.env, **(identity or {})})
    options = [*(f"-p{parent}" for parent in parents), "-S" if sign else "--no-gpg-sign"]
    return repo.objects.commit(git.text("commit-tree", *options, tree, input=os.fsencode(message)))


def stand_in(repo: Repository, tree: str, parents: Sequence[str]) -> Commit:
    return commit_tree(repo, tree, parents, "Merge\n", _STAND_IN)


def incoming(repo: Repository) -> list[str]:
    """The commits that a merge or squash in progress brings in."""
    # pre-merge-commit runs before MERGE_HEAD is written.
    found = [name[8:] for name in os.environ if re.fullmatch("GITHEAD_[0-9a-f]{40}", name)]
    for name, pattern in ("MERGE_HEAD", rb"^(\w{40})$"), ("SQUASH_MSG", rb"\n\ncommit (\w{40})"):
        path = os.path.join(repo.git_dir, name)
        if not found and os.path.exists(path):
            with open(path, "rb") as file:
                listed = [oid.decode() for oid in re.findall(pattern, file.read(), re.MULTILINE)]
            found = listed if name == "MERGE_HEAD" else listed[:1]
    return sorted(repo.commit(oid).id for oid in found)


def index_tree(repo: Repository) -> str:
    result = repo.git.attempt("write-tree")
    if "unmerged" in result.error:
        raise RanexError("the index has conflicts", "resolve them, and `git add` the files")
    return succeeded(result, "write-tree").decode().strip()


def _being_rebased(repo: Repository, ref: str) -> bool:
    """Its worktree is detached meanwhile, and `rebase --abort` would put the branch back."""
    for path in (
        f"{d}/rebase-{kind}/head-name" for d in repo.git_dirs() for kind in ("merge", "apply")
    ):
        with suppress(FileNotFoundError), open(path, "rb") as file:
            if os.fsdecode(file.read()).strip() == ref:
                return True
    return False


def advance(repo: Repository, ref: str, old: str, new: str) -> None:
    """Fast-forward a branch that is still at `old`, with any worktree that has it checked out."""
    if repo.ref(ref) != old:
        raise RanexError(f"{ref} moved while the merge was being judged", "run the merge again")
    if _being_rebased(repo, ref):
        raise RanexError(f"{ref} is being rebased", "merge again once that rebase has ended")
    folder = next((path for path, branch in repo.worktrees().items() if branch == ref), None)
    if folder is None:
        process = repo.git.start("update-ref", "-m", "ranex merge", ref, new, old, detach=True)
    else:
        keeping = ("--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-squash", "--quiet")
        process = Git.elsewhere(folder).start(*_QUIETLY, "merge", *keeping, new, detach=True)
    result = process.wait()
    if result.code:
        fix = "nothing was changed, and the evidence is saved; mend that and run the merge again"
        where = f", which is checked out in {folder}" if folder else ""
        cause = result.error.partition("\nPlease ")[0].expandtabs(2)
        raise RanexError(f"cannot move {ref}{where}: {cause}", fix)
