"""The admitted records of each note that a verdict reads, and a list of what was read."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ranex_git.kernel.records import Record, Rejection, Signed
from ranex_git.records.admission import Door, admit, line_id
from ranex_git.store.notes import Notes
from ranex_git.store.objects import TooLarge

Pins = Mapping[str, Sequence[str]]  # a note's key to the ids of its lines


class Filed(NamedTuple):
    records: tuple[Record, ...]
    rejections: tuple[Rejection, ...]


def pin(line: bytes) -> str:
    return line_id(line)[:20]


class Reader:
    """With `only`, it sees just those lines: the notes as an earlier verdict saw them."""

    def __init__(self, notes: Notes, door: Door, only: Pins | None = None) -> None:
        self._notes, self._door, self._only = notes, door, only
        self._filed: dict[str, Filed] = {}
        self.pins: dict[str, list[str]] = {}
        self.overlooked = False  # a note has lines beyond `only`

    def at(self, key: str) -> Filed:
        if key not in self._filed:
            lines = self._notes.lines(key)
            if self._only is not None:
                wanted = set(self._only.get(key, ()))
                self.overlooked |= len(lines) > len(wanted)
                lines = {line for line in lines if pin(line) in wanted}
            if lines:
                self.pins[key] = sorted(map(pin, lines))
            results = {admit(line, key, self._door) for line in lines}
            ordered = sorted(results, key=lambda result: result.id)
            self._filed[key] = Filed(
                tuple(result for result in ordered if isinstance(result, Signed)),
                tuple(result for result in ordered if isinstance(result, Rejection)),
            )
        return self._filed[key]

    def nearby(self, key: str) -> tuple[Record, ...] | None:
        """Another tree's records. None if its note is too large, which must not jam this tree."""
        try:
            return self.at(key).records
        except TooLarge:
            return None
