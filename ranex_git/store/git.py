"""Starting git.

This uses `posix_spawn` because importing `subprocess` would add a tenth to a verdict's time.
"""

import os
from collections.abc import Mapping
from typing import Any, BinaryIO, NamedTuple

from ranex_git.errors import RanexError
from ranex_git.text import decode

# Replacement refs and grafts would let a repository show one object in place of another.
_TRUE_OBJECTS = {"GIT_NO_REPLACE_OBJECTS": "1", "GIT_GRAFT_FILE": "/dev/null/none"}
_NO_REPLACING = ("-c", "core.useReplaceRefs=false")  # before 2.42, the setting beats the variable
# Editors set the second, with which a path that we ask about would match nothing.
_PREDICTABLE = {"LC_ALL": "C", "GIT_LITERAL_PATHSPECS": "0"}
_SIGPIPE = 13
_HELD_LOCK = 200


class Result(NamedTuple):
    code: int
    out: bytes
    error: str


def scratch(content: bytes = b"") -> BinaryIO:
    """An unnamed file. Unlike a pipe it cannot fill up, or be cut short by our death."""
    file: BinaryIO
    if hasattr(os, "memfd_create"):
        file = open(os.memfd_create("git-ranex"), "w+b")  # noqa: SIM115
    else:  # pragma: no cover
        import tempfile

        file = tempfile.TemporaryFile()  # noqa: SIM115
    file.write(content)
    file.seek(0)
    return file


class Process:
    """A running git, whose output is a pipe."""

    def __init__(
        self, argv: list[str], env: Mapping[str, str], stdin: int, detach: bool, hold: int | None
    ) -> None:
        self._errors = scratch()
        ours, theirs = os.pipe()
        self.out = open(ours, "rb")  # noqa: SIM115
        moves = [(stdin, 0), (theirs, 1), (self._errors.fileno(), 2)]
        if hold is not None:
            moves.append((hold, _HELD_LOCK))
        actions = [(os.POSIX_SPAWN_DUP2, *move) for move in moves]
        group: dict[str, Any] = {"setpgroup": 0} if detach else {}
        try:
            self._pid = os.posix_spawnp(
                "git", argv, env, file_actions=actions, **group, setsigdef=[_SIGPIPE]
            )
        except FileNotFoundError:
            raise RanexError("git is not on PATH", "install git, or add it to PATH") from None
        finally:
            os.close(theirs)

    def wait(self) -> Result:
        out = self.out.read()
        return self.stop()._replace(out=out)

    def stop(self) -> Result:
        """Reap it without reading what is left of its output."""
        self.out.close()
        _, status = os.waitpid(self._pid, 0)
        with self._errors as errors:
            errors.seek(0)
            return Result(os.waitstatus_to_exitcode(status), b"", decode(errors.read()).strip())


class Git:
    """Runs git in one folder, with one environment (by default, this process's)."""

    def __init__(self, folder: str | None = None, env: Mapping[str, str] | None = None) -> None:
        self._prefix = ["git", *_NO_REPLACING, *(() if folder is None else ("-C", folder))]
        self.env = {**(os.environ if env is None else env), **_TRUE_OBJECTS, **_PREDICTABLE}

    @classmethod
    def elsewhere(cls, folder: str, env: Mapping[str, str] | None = None) -> "Git":
        """Git for another repository or worktree, free of the variables that a hook inherits."""
        clean = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        settings = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")
        kept = {name: os.environ[name] for name in settings if name in os.environ}
        return cls(folder, {**clean, **kept, **(env or {})})

    def start(
        self, *args: str, input: bytes = b"", detach: bool = False, hold: int | None = None
    ) -> Process:
        """Start git without waiting.

        With `detach` it finishes even if our process group is killed. It keeps the lock on the
        descriptor `hold` for as long as it runs.
        """
        with scratch(input) as stdin:
            return Process([*self._prefix, *args], self.env, stdin.fileno(), detach, hold)

    def converse(self, *args: str) -> tuple[Process, BinaryIO]:
        """Start git with a pipe to its input."""
        theirs, ours = os.pipe()
        try:
            process = Process([*self._prefix, *args], self.env, theirs, False, None)
        finally:
            os.close(theirs)
        return process, open(ours, "wb", buffering=0)

    def attempt(self, *args: str, input: bytes = b"") -> Result:
        return self.start(*args, input=input).wait()

    def run(self, *args: str, input: bytes = b"") -> bytes:
        """The output of a command that must succeed."""
        return succeeded(self.attempt(*args, input=input), args[0])

    def text(self, *args: str, input: bytes = b"") -> str:
        return os.fsdecode(self.run(*args, input=input)).removesuffix("\n")


def succeeded(result: Result, command: str) -> bytes:
    if result.code:
        raise RanexError(f"git {command} failed: {result.error or f'exit {result.code}'}")
    return result.out
