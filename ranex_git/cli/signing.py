"""Choosing the key for a command that signs."""

from ranex_git.cli import output
from ranex_git.errors import RanexError
from ranex_git.gate.verdict import Verdict
from ranex_git.records import keys, sshsig
from ranex_git.records.signer import Signer

_signers: dict[str | None, Signer] = {}  # one command may sign several times


def signer(verdict: Verdict, key: str | None) -> Signer:
    if key not in _signers:
        found = _signers[key] = Signer(keys.find(verdict.ctx.repo.config, key))
        if found.public not in verdict.terms.policy.keys:
            message = f"the key {sshsig.fingerprint(found.public)} is not in the policy in force"
            fix = "an owner enrols it with `git ranex key add`; until then its records do not count"
            output.warn(RanexError(message, fix))
    return _signers[key]
