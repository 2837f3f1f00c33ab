"""The errors that a user can act on."""


class RanexError(Exception):
    """No verdict can be reached. The command prints this and exits 2."""

    def __init__(self, message: str, fix: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.fix = fix


class CouldNotRun(RanexError):
    """A check said nothing about the tree, so nothing is recorded."""

    def __init__(self, message: str, fix: str = "", log: bytes = b"") -> None:
        super().__init__(message, fix)
        self.log = log
