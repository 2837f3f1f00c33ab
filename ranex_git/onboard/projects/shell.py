"""What can be told about a shell command without running it."""

import re

_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*+\"""")
_IDLE = re.compile(r"(?:(?:echo|printf|true|:|exit|cd|sleep)(?:\s.*)?|#.*)?", re.DOTALL).fullmatch


def _masked(command: str) -> str:
    """The command with its quoted text and redirections blanked, at the same length."""
    return _QUOTED.sub(lambda match: "_" * len(match[0]), command).replace(">&", "__")


def steps(command: str) -> list[str]:
    """The parts of an `&&` chain."""
    cuts = [match.start() for match in re.finditer("&&", _masked(command))]
    spans = zip([-2, *cuts], [*cuts, len(command)], strict=True)
    return [command[start + 2 : end].strip() for start, end in spans]


def is_simple(step: str) -> bool:
    """Whether words added at its end become arguments of its only command."""
    return not re.search(r"[;|&()`\n]|\s#|\s--(?:\s|$)", _masked(step))


def is_idle(command: str) -> bool:
    """Whether it does no work, as npm's placeholder for a test script."""
    return all(_IDLE(part.strip()) for part in re.split(r"[;|&\n]+", _masked(command)))


def rewrites(command: str) -> bool:
    """Whether it asks a linter to change files."""
    return bool(re.search(r"\s(?:--fix|--write|--apply|-w)(?:\s|$)", command))


def can_fail(command: str) -> bool:
    """False if it does no work, or ends in a way that hides how the work went."""
    masked = _masked(command).strip().rstrip(";")
    if is_idle(command):
        return False
    if re.search(r"\bset -\w*e|\bexit (?!0)|pipefail", masked):
        return True
    last = re.split(r"[;\n]|\|\|", masked)[-1]
    hidden = re.search(r"\|\s*(?:tee|cat|tail|head)\b[^&]*$|&$", last)
    return not hidden and not all(_IDLE(step) for step in steps(last))
