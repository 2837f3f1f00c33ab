"""Without a sandbox: noticing that a check reached the user's working files."""

import os
import re
from collections.abc import Iterable

from ranex_git.checks import editable, files, places, scripts
from ranex_git.checks.editable import Install
from ranex_git.errors import CouldNotRun
from ranex_git.policy.model import Claim
from ranex_git.text import printable

_FIX = (
    "give the claim an environment of its own (`setup: python -m venv .venv && "
    ".venv/bin/pip install -e .`, `keep: [.venv]`), or install bubblewrap"
)
# A launcher puts the tripwire back, for the likes of `PYTHONPATH=. pytest` in a Makefile.
_LAUNCHER = """#!/bin/sh
{prelude}
export PYTHONPATH={folder}${{PYTHONPATH:+":$PYTHONPATH"}}
exec {program} "$@"
"""
# Python's -I and -E would ignore it, so they are swapped for -B and an environment to match.
_UNISOLATE = """state=options
for word; do
  shift
  case $state:$word in
  options:-[WX]) state=value ;;
  value:*) state=options ;;
  options:--* | options:-[WX]*) ;;
  options:-?*)
    flags=${word%%[cmWX]*}
    [ "$flags" = "$word" ] || state=done
    case $flags in *I*) export PYTHONNOUSERSITE=1 PYTHONSAFEPATH=1 ;; esac
    case $flags in *[IE]*)
      unset PYTHONPATH PYTHONHOME
      word=$(printf %s "$flags" | tr IE BB)${word#"$flags"} ;;
    esac ;;
  *) state=done ;;
  esac
  set -- "$@" "$word"
done"""
_ISOLATED = r"python[\d.]*['\"]?\s+(-\w+\s+)*?-[A-Za-z]*[IE]\b"


def _refusal(path: str) -> CouldNotRun:
    cause = "as an editable install or a link does"
    return CouldNotRun(
        f"the check reads files that are not the commit's, {cause}: {printable(path)}", _FIX
    )


def _is_python(entry: os.DirEntry[str]) -> bool:
    if re.fullmatch(r"(python|pypy)[\d.]*", entry.name):
        return True
    if not entry.is_file() or not os.access(entry.path, os.R_OK | os.X_OK):
        return False
    with open(entry.path, "rb") as file:
        return bool(re.match(rb"#!(/bin/sh\n'''exec')?[^\n]*(python|pypy)", file.read(1024)))


def _evades(command: str, wording: str, install: Install) -> bool:
    """Whether a command or its scripts start this environment with the tripwire left out."""
    drops = re.search(rf"PYTHONPATH|\benv -i|{_ISOLATED}", wording)
    if drops and (install.programs in wording or install.programs in editable.named(wording)):
        return True
    has_python = os.path.exists(f"{install.programs}/python3")
    return has_python and bool(re.search(rf"(?<![\w/]){_ISOLATED}", command))


class Guard:
    def __init__(self, folder: str, worktrees: tuple[str, ...]) -> None:
        self._folder = folder
        self._worktrees = worktrees
        self._alarm = f"{folder}/alarm"

    def arm(self, env: dict[str, str], claim: Claim, root: str) -> None:
        """Change `env` so that a use of the working files raises the alarm."""
        files.remove(self._folder)
        source = files.read(os.path.join(os.path.dirname(__file__), "tripwire.py"))
        # Another claim's `setup` may have pointed a shared environment at its own checkout.
        forbidden, own = (*self._worktrees, places.root()), os.path.dirname(self._folder) + "/"
        call = f"arm({forbidden!a}, {own!a}, {self._alarm!a})\n"
        files.write(f"{self._folder}/sitecustomize.py", source + call.encode())
        env["PYTHONPATH"] = ":".join(filter(None, (self._folder, env.get("PYTHONPATH"))))
        path = env["PATH"].split(":")
        wording = scripts.wording(claim.run, root, env)
        installs = editable.installs(env, (*claim.setup, wording), self._worktrees)
        for number, install in enumerate(installs):
            if _evades(" ".join(claim.run), wording, install):
                raise _refusal(install.programs)
            if install.programs in path:
                launchers = f"{self._folder}/bin{number}"
                self._write_launchers(install.programs, launchers)
                path.insert(path.index(install.programs), launchers)
        env["PATH"] = ":".join(path)

    def _write_launchers(self, programs: str, launchers: str) -> None:
        from shlex import quote

        for entry in files.entries(programs):
            if entry.is_symlink() and files.leads_into(entry.path, self._worktrees):
                alarm = f"printf %s {quote(entry.path)} >{quote(self._alarm)}; exit 126"
                script = f"#!/bin/sh\n{alarm}\n"
            elif _is_python(entry):
                script = _LAUNCHER.format(
                    prelude=_UNISOLATE if entry.name.startswith(("python", "pypy")) else "",
                    folder=quote(self._folder),
                    program=quote(entry.path),
                )
            else:
                continue
            files.write(f"{launchers}/{entry.name}", os.fsencode(script), 0o777)

    def check(self, root: str, links: Iterable[str]) -> None:
        """Refuse a run that raised the alarm, or whose checkout links to the working files."""
        if os.path.exists(self._alarm):
            raise _refusal(os.fsdecode(files.read(self._alarm)))
        for path in (*editable.targets(f"{root}/node_modules"), *(f"{root}/{x}" for x in links)):
            if files.leads_into(path, self._worktrees):
                raise _refusal(os.path.relpath(path, root))
