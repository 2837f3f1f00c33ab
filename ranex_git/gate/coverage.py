"""How reviews and intents measure up to the change."""

import re

from ranex_git import globs
from ranex_git.gate import listings
from ranex_git.gate.terms import Terms
from ranex_git.kernel.inputs import Coverage, IntentTerms
from ranex_git.kernel.records import Listing, Review, Signed
from ranex_git.policy.intent import Intent
from ranex_git.store.objects import FILE_MODES, Objects, TooLarge

_LINES = r"(.*?)(?::|#L)(\d{1,9})(?:-L?(\d{1,9}))?"


class Measure:
    """Several reviewers often give the same answers, so each is worked out once."""

    def __init__(self, objects: Objects, terms: Terms) -> None:
        self._objects, self._terms = objects, terms
        self._outside: dict[tuple[str, ...], Listing] = {}
        self._lengths: dict[str, int] = {}

    def outside(self, patterns: tuple[str, ...]) -> Listing:
        if patterns not in self._outside:
            everything = "**" in patterns
            paths = [] if everything else globs.outside(patterns, self._terms.change.paths)
            self._outside[patterns] = listings.summary(paths)
        return self._outside[patterns]

    def _entry(self, path: str) -> tuple[bytes, str] | None:
        plain = "/".join(globs.segments(path))
        try:
            return self._objects.entry(self._terms.subject.tree, plain)
        except UnicodeEncodeError:
            return None

    def _length(self, blob: str) -> int:
        """A file too large to read has no line to cite. An error would jam the tree for good."""
        if blob not in self._lengths:
            try:
                content = self._objects.read(blob, "blob")
            except TooLarge:
                content = b""
            self._lengths[blob] = content.count(b"\n") + (content[-1:] not in (b"", b"\n"))
        return self._lengths[blob]

    def resolves(self, citation: str) -> bool:
        """`claim:NAME` names a required claim; `path[:line[-line]]` is in the subject tree."""
        if citation.startswith("claim:") and citation.removeprefix("claim:") in self._terms.claims:
            return True
        match = re.fullmatch(_LINES, citation, re.DOTALL)
        entry = match and self._entry(match[1])
        if match and entry and entry[0] in FILE_MODES:
            return 1 <= int(match[2]) <= int(match[3] or match[2]) <= self._length(entry[1])
        return self._entry(citation) is not None

    def review(self, review: Signed[Review]) -> Coverage:
        cited = ((grade.criterion, text) for grade in review.body.grades for text in grade.evidence)
        dangling = tuple(pair for pair in cited if not self.resolves(pair[1]))
        return Coverage(review.id, self.outside(review.body.checked), dangling)

    def intent(self, blob: str, intent: Intent) -> IntentTerms:
        outside = None if intent.scope is None else self.outside(intent.scope)
        return IntentTerms(blob, tuple(intent.criteria), outside)
