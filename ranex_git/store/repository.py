"""The repository that a command runs in: its folders, configuration and refs."""

import os
import re
from functools import cached_property

from ranex_git.errors import RanexError
from ranex_git.store.git import Git, succeeded
from ranex_git.store.objects import REPAIR, Commit, Objects

OLDEST_GIT = (2, 38)  # for `merge-tree --write-tree`
_RELIED_ON = ("refs/heads/", "refs/remotes/", "refs/notes/")  # a push may bring countless others
_FALSE = ("false", "no", "off", "0", "")
# Where git goes on looking when a full ref name does not exist.
_SHADOWS = ("refs/{}", "refs/tags/{}", "refs/heads/{}", "refs/remotes/{}", "refs/remotes/{}/HEAD")


def _check_version(banner: str) -> None:
    version = tuple(map(int, re.findall(r"\d+", banner)[:2]))
    if version < OLDEST_GIT:
        oldest = ".".join(map(str, OLDEST_GIT))
        raise RanexError(f"{banner} is too old", f"install git {oldest} or newer")


class Repository:
    def __init__(self, git: Git | None = None) -> None:
        self.git = git or Git()
        # Started together: they run side by side.
        layout = self.git.start(
            *("rev-parse", "--show-object-format", "--is-shallow-repository"),
            *("--is-bare-repository", "--path-format=absolute", "--git-common-dir", "--git-dir"),
        )
        settings = self.git.start("config", "-z", "--list")
        version = self.git.start("version")
        self.objects = Objects(self.git)

        _check_version(version.wait().out.decode().strip())
        found = layout.wait()
        if "not a git repository" in found.error:
            raise RanexError("this folder is not in a git repository", "cd into one, or `git init`")
        answer = os.fsdecode(succeeded(found, "rev-parse"))
        object_format, shallow, bare, *folders = answer[:-1].split("\n")
        if object_format != "sha1":
            raise RanexError(f"{object_format} repositories are not supported; only SHA-1 ones are")
        if len(folders) != 2:  # a folder's name holds a newline
            asked = ("--git-common-dir", "--git-dir")
            folders = [self.git.text("rev-parse", "--path-format=absolute", a) for a in asked]
        self.common_dir, self.git_dir = folders
        self.shallow = shallow == "true"
        self.bare = bare == "true"
        self.config: dict[str, str] = {}
        for entry in os.fsdecode(succeeded(settings.wait(), "config")).split("\0")[:-1]:
            key, has_value, value = entry.partition("\n")
            self.config[key] = value if has_value else "true"

    def flag(self, key: str) -> bool | None:
        value = self.config.get(key)
        return None if value is None else value.lower() not in _FALSE

    @cached_property
    def top(self) -> str:
        """The root of the working tree."""
        return self.git.text("rev-parse", "--show-toplevel")

    @property
    def state_dir(self) -> str:
        """Locks, caches and logs shared by this clone's worktrees."""
        return os.path.join(self.common_dir, "ranex")

    @cached_property
    def remotes(self) -> list[str]:
        keys = (key for key in self.config if key.startswith("remote.") and key.endswith(".url"))
        return [key[len("remote.") : -len(".url")] for key in keys]

    def ref(self, name: str) -> str | None:
        """What exactly this full ref name points at. A tag that is named like it does not count."""
        found, *shadows = self.objects.look_up(name, *(form.format(name) for form in _SHADOWS))
        if found and not any(shadows) and "-g" not in name:
            return found.id
        if not found and not name.startswith(_RELIED_ON):
            return None
        # A damaged ref looks like no ref so far, and what it holds must not pass for nothing.
        listed = self.git.attempt("for-each-ref", "--format=%(refname) %(objectname)", "--", name)
        rows = os.fsdecode(succeeded(listed, "for-each-ref")).split("\n")
        oid = next((row[-40:] for row in rows if row[:-41] == name), None)
        if f"broken ref {name}\n" in listed.error + "\n" or (oid and not self.objects.resolve(oid)):
            raise RanexError(f"{name} is corrupt, or what it points at is missing", REPAIR)
        return oid

    def refs(self, *patterns: str, field: str = "objectname") -> dict[str, str]:
        listing = self.git.text("for-each-ref", f"--format=%(refname) %({field})", *patterns)
        return dict(line.split(" ", 1) for line in listing.split("\n") if line)

    def symbolic(self, name: str) -> str | None:
        return os.fsdecode(self.git.attempt("symbolic-ref", "-q", name).out).strip() or None

    def commit(self, rev: str) -> Commit:
        """The commit that a revision names, through any tags."""
        named = self.objects.resolve(rev)
        oid = named and self.objects.resolve(f"{named}^{{commit}}")
        if oid:
            return self.objects.commit(oid)
        if rev == "HEAD":
            raise RanexError("HEAD names no commit", "commit something first, or run `git fsck`")
        name = rev or "an empty name"
        raise RanexError(f"{name} does not name a commit", "check the name, or fetch it")

    def has_uncommitted_work(self) -> bool:
        """The index is left as it is, even its cache."""
        status = ("status", "--porcelain", "--no-renames", "--ignore-submodules=all")
        return not self.bare and bool(self.git.attempt("--no-optional-locks", *status).out)

    def git_dirs(self) -> list[str]:
        """Of the main worktree, and of each linked one."""
        folder = os.path.join(self.common_dir, "worktrees")
        linked = [entry.path for entry in os.scandir(folder)] if os.path.isdir(folder) else []
        return [self.common_dir, *linked]

    def worktrees(self) -> dict[str, str | None]:
        """Each working tree's root, and the branch that it has checked out."""
        found: dict[str, str | None] = {}
        for block in self.git.text("worktree", "list", "--porcelain", "-z").split("\0\0")[:-1]:
            fields = dict(line.partition(" ")[::2] for line in block.split("\0"))
            if "bare" not in fields and "prunable" not in fields:
                found[fields["worktree"]] = fields.get("branch")
        return found
