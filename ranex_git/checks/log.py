"""A check's output: redacted, passed on as it comes, and kept within a bound."""

from collections.abc import Callable

from ranex_git.checks.redaction import Redactor

HEAD_BYTES = 64 << 10
TAIL_BYTES = 192 << 10


class Log:
    def __init__(self, redactor: Redactor, on_output: Callable[[bytes], None]) -> None:
        self._redactor = redactor
        self._on_output = on_output
        self._held = b""
        self._kept = bytearray()
        self._dropped = 0

    def write(self, chunk: bytes) -> None:
        safe, self._held = self._redactor.split(self._held + chunk)
        self._add(safe)

    def _add(self, data: bytes) -> None:
        if not data:
            return
        self._on_output(data)
        self._kept += data
        if len(self._kept) > HEAD_BYTES + 4 * TAIL_BYTES:
            self._trim()

    def _trim(self) -> None:
        excess = max(len(self._kept) - HEAD_BYTES - TAIL_BYTES, 0)
        del self._kept[HEAD_BYTES : HEAD_BYTES + excess]
        self._dropped += excess

    def finish(self) -> bytes:
        """The start and the end of all that was written."""
        held, self._held = self._held, b""
        self._add(self._redactor.data(held))
        self._trim()
        gap = f"\n[{self._dropped:,} bytes left out]\n".encode() if self._dropped else b""
        return bytes(self._kept[:HEAD_BYTES] + gap + self._kept[HEAD_BYTES:])
