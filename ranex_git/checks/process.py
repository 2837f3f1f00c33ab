"""Running one command to its end, and ending everything that it started."""

import os
import select
import signal
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from subprocess import Popen
from typing import NamedTuple

from ranex_git.checks import files
from ranex_git.checks.interrupts import POLL_SECONDS, Watch
from ranex_git.errors import CouldNotRun
from ranex_git.store import git

Sink = Callable[[bytes], None]

# The shell gives exit 126 and 127 their meaning, and its NUL tells that the sandbox was set up.
# Its first input closes when we die, however we die; the watcher then ends the process group.
_LAUNCH = """cd "$1" && exec 3<&0 <"$2" || exit; shift 2; unset OLDPWD
( (read -r _ <&3; kill -9 0) >/dev/null 2>&1 & )
printf '\\0'; exec "$@" 3<&-"""
_CHUNK = 1 << 16
_GRACE_SECONDS = 1.0


class Command(NamedTuple):
    argv: Sequence[str]
    folder: str
    env: Mapping[str, str]
    wrapper: Sequence[str]  # the sandbox's command line, or nothing
    timeout: float
    stdin: bytes = b""


class NotStarted(CouldNotRun):
    """The command was never reached."""


def end_marked(mark: str, pipes: Sequence[int] = ()) -> None:
    """End the processes that have `mark` in their environment, or write to one of our pipes.

    This finds those that left their process group. It needs Linux's /proc.
    """
    entry = b"\0%s\0" % os.fsencode(mark)
    outputs = {f"pipe:[{os.fstat(pipe).st_ino}]" for pipe in pipes}

    def is_marked(folder: str) -> bool:
        if entry in b"\0" + files.read(f"{folder}/environ"):
            return True
        with suppress(OSError):
            return any(os.readlink(f"{folder}/fd/{n}") in outputs for n in (1, 2) if outputs)
        return False

    deadline = time.monotonic() + _GRACE_SECONDS
    while time.monotonic() < deadline:
        marked = [e for e in files.entries("/proc") if e.name.isdigit() and is_marked(e.path)]
        if not marked:
            return
        for process in marked:
            with suppress(OSError):
                os.kill(int(process.name), signal.SIGKILL)


def _spawn(command: Command, lifeline: int, stdin: int, outputs: Sequence[int]) -> Popen[bytes]:
    """Not `posix_spawn`: portable builds of Python lack its way to leave the terminal."""
    launch = ["/bin/sh", "-c", _LAUNCH, "sh", command.folder]
    source = f"/dev/fd/{stdin}" if command.stdin else os.devnull
    try:
        return Popen(
            [*command.wrapper, *launch, source, *command.argv],
            stdin=lifeline,
            stdout=outputs[0],
            stderr=outputs[-1],
            pass_fds=[stdin] if command.stdin else [],
            env=command.env,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise NotStarted(f"cannot start the command: {error}", "check `run` and `env`") from None


class _Child:
    def __init__(self, process: Popen[bytes], sinks: dict[int, Sink]) -> None:
        self.started = False
        self.code: int | None = None
        self.sinks = sinks  # of the pipes that are still open
        self._process = process
        self._stdout = next(iter(sinks))
        self._poll = select.poll()
        for pipe in sinks:
            self._poll.register(pipe, select.POLLIN)

    def _pump(self, seconds: float) -> None:
        for pipe, _ in self._poll.poll(seconds * 1000):
            chunk = os.read(pipe, _CHUNK)
            if not chunk:
                self._poll.unregister(pipe)
                del self.sinks[pipe]
                continue
            if pipe == self._stdout and not self.started:
                self.started = b"\0" in chunk
                chunk = chunk.replace(b"\0", b"", 1)
            self.sinks[pipe](chunk)

    def wait(self, seconds: float, watch: Watch | None = None) -> None:
        deadline = time.monotonic() + seconds
        pause = 0.0002
        while self.code is None and time.monotonic() < deadline:
            if watch:
                watch.check()
            if self.sinks:
                self._pump(POLL_SECONDS)
            else:
                time.sleep(pause)
                pause = min(pause * 2, POLL_SECONDS)
            if (code := self._process.poll()) is not None:
                self.code = code if code >= 0 else 128 - code

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def drain(self) -> None:
        deadline = time.monotonic() + _GRACE_SECONDS
        while self.sinks and time.monotonic() < deadline:
            self._pump(POLL_SECONDS)


def run(
    command: Command, mark: str, watch: Watch, out: Sink, err: Sink | None = None
) -> int | None:
    """The exit code, or None on a timeout. Without `err`, both streams go to `out` in order."""
    watch.check()
    with ExitStack() as ours:
        with ExitStack() as theirs:
            sinks, outputs = {}, []
            for sink in (out, err) if err else (out,):
                reader, writer = os.pipe()
                ours.callback(os.close, reader)
                theirs.callback(os.close, writer)
                sinks[reader] = sink
                outputs.append(writer)
            lifeline, held = os.pipe()
            ours.callback(os.close, held)
            theirs.callback(os.close, lifeline)
            stdin = theirs.enter_context(git.scratch(command.stdin)).fileno()
            child = _Child(_spawn(command, lifeline, stdin, outputs), sinks)
        try:
            child.wait(command.timeout, watch)
        finally:
            child.kill()
            if not command.wrapper:  # a sandbox's processes all end with its first
                end_marked(mark, list(child.sinks))
        child.drain()
    watch.check()
    if not child.started:
        raise NotStarted("the command could not be started")
    return child.code
