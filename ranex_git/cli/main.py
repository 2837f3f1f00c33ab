"""The `git-ranex` executable, and its one error handler."""

import gc
import io
import os
import sys
from contextlib import suppress
from typing import NoReturn

from ranex_git.errors import RanexError


def _dispatch(argv: list[str]) -> int:
    """The commands that run all day skip click in their plain forms: it is slow to import."""
    if sys.platform == "win32":
        raise RanexError("Windows is not supported", "run it under WSL")
    words = [word for word in argv if word != "--json"]
    as_json = len(words) < len(argv)
    if not any(word.startswith("-") for word in words):
        match words:
            case ["verdict" | "run" | "log" as name, *rev] if len(rev) < 2 and argv[0] == name:
                from ranex_git.cli import daily

                return daily.plain(name, rev[0] if rev else None, as_json)
            case ["hook", name, *arguments] if not as_json:
                from ranex_git.cli import hooks

                return hooks.run(name, arguments)
    from ranex_git.cli import app

    return app.invoke(argv)


def _as_error(error: BaseException) -> RanexError:
    if isinstance(error, RanexError):
        return error
    if isinstance(error, KeyboardInterrupt):
        return RanexError("interrupted; what had not finished could not run, and is not recorded")
    if isinstance(error, OSError):
        return RanexError(f"{error.filename or 'the system'}: {error.strerror or error}")
    if isinstance(error, ImportError):
        return RanexError(str(error), "install git-ranex again")
    if isinstance(error, MemoryError):
        return RanexError("out of memory")
    return RanexError(
        f"internal error: {error!r}", "report it, with the output under RANEX_DEBUG=1"
    )


def _report(error: RanexError) -> None:
    """Either stream may be what failed, and so may the installation."""
    try:
        from ranex_git.cli import output
    except ImportError:
        print(f"git ranex: error: {error.message}\nfix: {error.fix}", file=sys.stderr)
        return
    with suppress(OSError):
        output.complain(error)
    with suppress(OSError):
        if "--json" in sys.argv:
            output.emit({"error": error.message, "fix": error.fix})


def _run() -> int:
    """Whatever goes wrong gives 2: Python's own 1 would read as FAIL."""
    try:
        code = _dispatch(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        return 2
    except (Exception, KeyboardInterrupt) as caught:
        if os.environ.get("RANEX_DEBUG"):
            sys.excepthook(type(caught), caught, caught.__traceback__)
        _report(_as_error(caught))
        return 2
    return code


def main() -> NoReturn:
    if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        # The locale would decide which paths and refs a policy's patterns match.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    streams = [s for s in (sys.stdout, sys.stderr) if isinstance(s, io.TextIOWrapper)]
    for stream in streams:
        stream.reconfigure(errors="backslashreplace")
    # Collecting garbage among imports, and freeing it all at exit, took a tenth of a verdict.
    gc.set_threshold(100_000)
    code = _run()
    for stream in streams:
        with suppress(OSError):
            stream.flush()
    os._exit(code)
