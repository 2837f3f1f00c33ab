"""Running a judge program on a private checkout."""

from collections.abc import Callable

from ranex_git.checks.model import Job, Source
from ranex_git.checks.workspace import workspace
from ranex_git.errors import CouldNotRun
from ranex_git.policy.model import Claim

MAX_ANSWER_BYTES = 4 << 20
_FIX = "check the judge's command and its output, then run it again"


def run_judge(
    argv: tuple[str, ...],
    commit: str,
    tree: str,
    packet: bytes,
    source: Source,
    env: tuple[str, ...],
    timeout: float,
    on_output: Callable[[bytes], None],
) -> bytes:
    """What the program prints when it is given `packet`, with passed-through values redacted."""
    answer = bytearray()

    def receive(chunk: bytes) -> None:
        answer.extend(chunk)
        if len(answer) > MAX_ANSWER_BYTES:
            raise CouldNotRun(f"the judge printed more than {MAX_ANSWER_BYTES >> 20} MB", _FIX)

    claim = Claim(name="", run=argv, env=env, timeout=timeout)  # no claim has this name
    with workspace(Job(claim, tree, commit, fresh=True), source, on_output) as space:
        code = space.run(argv, network=True, stdin=packet, stdout=receive)
        if code != 0:
            how = f"timed out after {timeout:g} s" if code is None else f"exited {code}"
            raise CouldNotRun(f"the judge {how}", _FIX)
        space.log.finish()
        return space.redactor.data(bytes(answer))
