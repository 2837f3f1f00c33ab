"""What the use cases of one command share."""

from functools import cached_property

from ranex_git.errors import RanexError
from ranex_git.policy import load
from ranex_git.policy.model import PATH, Policy
from ranex_git.store import cache, journal
from ranex_git.store.history import History
from ranex_git.store.notes import EVIDENCE, Notes
from ranex_git.store.objects import TooLarge, WrongKind
from ranex_git.store.repository import Repository


class InvalidPolicy(RanexError):
    """The blob was read, and is no usable policy."""


class Context:
    def __init__(self) -> None:
        self.repo = Repository()
        self.objects = self.repo.objects
        self.history = History(self.repo)
        self._policies: dict[tuple[str, str | None], Policy] = {}
        self.arriving: dict[str, str] = {}  # notes refs that come in the push being judged

    @cached_property
    def worktree(self) -> str:
        return journal.worktree_id(self.repo)

    def notes(self, ref: str = EVIDENCE) -> Notes:
        """A notes ref as it is now."""
        return Notes(self.objects, self.arriving.get(ref) or self.repo.ref(ref))

    def policy_blob(self, commit: str) -> str | None:
        return self.objects.find(self.objects.commit(commit).tree, PATH)

    def policy(self, blob: str, branch: str | None) -> Policy:
        if (blob, branch) not in self._policies:
            content = self._policy_text(blob)
            try:
                data = cache.cached(
                    self.repo, f"policy {blob} {branch}", lambda: load.parse(content, PATH, branch)
                )
            except RanexError as error:
                raise InvalidPolicy(error.message, error.fix) from None
            self._policies[blob, branch] = load.build(data)
        return self._policies[blob, branch]

    def _policy_text(self, blob: str) -> bytes:
        try:
            return self.objects.read(blob, "blob", what=PATH)
        except (TooLarge, WrongKind) as error:
            raise InvalidPolicy(error.message) from None
