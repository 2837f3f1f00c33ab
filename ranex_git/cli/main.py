"""The `git-ranex` executable, and its one error handler."""

import io
import os
import sys

from ranex_git.cli import output
from ranex_git.errors import RanexError


def _dispatch(argv: list[str]) -> int:
    """The commands that run all day skip click in their plain forms: it is slow to import."""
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
    if isinstance(error, MemoryError):
        return RanexError("out of memory")
    return RanexError(
        f"internal error: {error!r}", "report it, with the output under RANEX_DEBUG=1"
    )


def main() -> int:
    """Whatever goes wrong exits 2: Python's own 1 would read as FAIL."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        code = _dispatch(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (Exception, KeyboardInterrupt) as caught:
        if os.environ.get("RANEX_DEBUG"):
            sys.excepthook(type(caught), caught, caught.__traceback__)
        error = _as_error(caught)
        output.complain(error)
        if "--json" in sys.argv:
            output.emit({"error": error.message, "fix": error.fix})
    else:
        return code
    return output.NO_VERDICT
