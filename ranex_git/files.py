"""Reading a file that the user names."""

import sys

from ranex_git.errors import RanexError


def read(path: str, limit: int) -> bytes:
    """`-` is standard input."""
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise RanexError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > limit:
        raise RanexError(f"{path} is past the limit of {limit >> 20} MB")
    return content
