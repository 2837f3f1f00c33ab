"""Bubblewrap: whether it works here, and what it hides from a check."""

import os
import sys
from _thread import allocate_lock
from collections.abc import Iterable, Sequence
from contextlib import suppress

import ranex_git
from ranex_git.checks import files, places
from ranex_git.checks.model import Source
from ranex_git.resources import config_folder

_HIDDEN = ("~/.ssh", "~/.gnupg", "~/.git-credentials", "~/.config/gh")
# What the user's next shell or git command would run, outside the sandbox.
_READ_ONLY = (
    *("~/.gitconfig", "~/.config/git", "~/.profile", "~/.bashrc", "~/.bash_profile"),
    *("~/.zshenv", "~/.zshrc", "~/.config/fish", os.path.dirname(ranex_git.__file__)),
)
# Root keeps its power over files and its own processes, but cannot undo a mount.
_ROOT_KEEPS = ("CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "SETGID", "SETUID")
_MAX_MIRRORED = 2000  # bubblewrap takes 9,000 arguments

_probing = allocate_lock()
_works: dict[str, bool] = {}


def _program() -> str | None:
    candidates = (f"{folder}/bwrap" for folder in os.get_exec_path() if os.path.isabs(folder))
    found = next((path for path in candidates if os.access(path, os.X_OK)), None)
    return found if sys.platform == "linux" else None


def _base(program: str) -> list[str]:
    argv = [program, "--die-with-parent", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL"]
    if os.geteuid() == 0:
        argv += [word for name in _ROOT_KEEPS for word in ("--cap-add", f"CAP_{name}")]
    return [*argv, "--bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]


def _memo() -> str:
    return os.path.join(places.cache(), "sandbox")


def _probe(program: str) -> bool:
    """A success is remembered for this program, user, boot and container."""
    with suppress(OSError):
        context = (program, os.stat(program).st_ctime_ns, os.geteuid())
        key = f"{context} {os.readlink('/proc/self/ns/mnt')} ".encode()
        key += files.read("/proc/sys/kernel/random/boot_id")
        if files.read(_memo()) == key:
            return True
        quiet = [(os.POSIX_SPAWN_OPEN, n, os.devnull, os.O_RDWR, 0) for n in range(3)]
        pid = os.posix_spawn(
            program, [*_base(program), "/bin/sh", "-c", ":"], {}, file_actions=quiet
        )
        if os.waitpid(pid, 0)[1] == 0:
            with suppress(OSError):
                files.write(_memo(), key)
            return True
    return False


def available() -> bool:
    program = _program()
    if program is None:
        return False
    with _probing:
        if program not in _works:
            _works[program] = _probe(program)
        return _works[program]


def forget() -> None:
    """Probe again next time."""
    with _probing:
        _works.clear()
    files.remove(_memo())


def _existing(paths: Iterable[str]) -> list[str]:
    """Real paths, with each folder before what it holds."""
    present = filter(os.path.exists, map(os.path.expanduser, paths))
    return sorted(
        {path for path in map(os.path.realpath, present) if not files.within(path, ["/proc"])}
    )


def _secrets(source: Source) -> list[str]:
    sockets = [os.environ.get(name, "") for name in ("SSH_AUTH_SOCK", "XDG_RUNTIME_DIR")]
    keys = [*source.secrets, *(path.removesuffix(".pub") for path in source.secrets)]
    return _existing([*keys, config_folder(), *_HIDDEN, *sockets, f"/run/user/{os.getuid()}"])


def _mirror(worktree: str, root: str, mounts: Sequence[str]) -> list[str]:
    """Make a worktree's path show the subject, which is where an editable install looks."""
    argv = []
    for entry in files.entries(root)[:_MAX_MIRRORED]:
        link = os.path.join(worktree, entry.name)
        if entry.name != ".git" and not any(files.within(mount, [link]) for mount in mounts):
            argv += ["--symlink", entry.path, link]
    return argv


def wrapper(
    source: Source, root: str, lenders: Sequence[str], mirrored: Iterable[str], network: bool
) -> list[str]:
    """The start of a command line that runs the rest in the sandbox."""
    argv = _base(_program() or "bwrap") + ([] if network else ["--unshare-net"])
    repository = _existing([*source.worktrees, source.common_dir])
    # Some systems keep the temporary folder, or all of the home folder, in the runtime one.
    secrets = [path for path in _secrets(source) if not files.within(root, [path])]
    for path in _existing(_READ_ONLY):
        argv += ["--ro-bind", path, path]
    covered: list[str] = []
    for path in sorted({*repository, *secrets, places.cache()}):
        if not os.path.isdir(path):
            argv += [] if files.within(path, covered) else ["--ro-bind", os.devnull, path]
        elif not files.within(path, covered):
            argv += ["--tmpfs", path]
            covered.append(path)
    objects = [os.path.join(lender, "objects") for lender in lenders]
    for path in objects:
        argv += ["--ro-bind", os.path.realpath(path), path]
    for worktree in mirrored:
        argv += _mirror(worktree, root, [*objects, *repository])
    argv += ["--bind", root, root]
    for path in set(covered).intersection(repository):
        argv += ["--remount-ro", path]
    return [*argv, "--chdir", "/", "--"]
