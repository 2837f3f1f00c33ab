"""The only way from a stored line to a record that the evaluator accepts."""

import hashlib
from collections.abc import Mapping
from typing import NamedTuple

from ranex_git import canonical
from ranex_git.kernel.records import (
    Acceptance,
    Body,
    Excuse,
    Record,
    Refusal,
    Rejection,
    Review,
    Run,
    Signed,
    Submission,
    Unlisted,
)
from ranex_git.policy.model import Claim
from ranex_git.records import envelope, sshsig, statement


class Door(NamedTuple):
    """Who may sign what."""

    keys: Mapping[bytes, str]
    owners: frozenset[str]
    reviewers: frozenset[str]
    claims: Mapping[str, Claim]


def line_id(line: bytes) -> str:
    return hashlib.sha256(line).hexdigest()[:40]


def may_sign(door: Door, signer: str, body: Body) -> bool:
    if isinstance(body, Run | Unlisted):
        claim = door.claims.get(body.claim)
        return claim is None or claim.by is None or signer in claim.by
    if isinstance(body, Excuse):
        return signer in door.owners
    if isinstance(body, Review | Acceptance):
        return signer in door.reviewers
    return True


def _ran_as_required(door: Door, run: Run) -> bool:
    claim = door.claims.get(run.claim)
    if claim is None or claim.digest != run.definition:
        return True
    if claim.fresh and not run.fresh:
        return False
    if (claim.sandbox_required or not claim.network) and not run.sandboxed:
        return False
    return not (claim.lists_tests and run.passed and not run.tests.size + run.skipped.size)


def _belongs(said: statement.Statement, key: str) -> bool:
    if isinstance(said.body, Submission | Review) and said.body.binding.tree != said.keys[0]:
        return False
    return key in (said.keys[:1] if isinstance(said.body, Run) else said.keys)


def _signature(sealed: envelope.Envelope) -> sshsig.Signature | None:
    try:
        return sshsig.parse(sealed.signature)
    except ValueError:
        return None


def _unsigned(
    line: bytes, sealed: envelope.Envelope, reason: Refusal, signer: str | None = None
) -> Rejection:
    claim = statement.claim_named(envelope.unverified(sealed.payload))
    return Rejection(line_id(line), claim, reason, signer)


def admit(line: bytes, key: str, door: Door) -> Record | Rejection:
    """Judge one line of the note on `key`."""
    sealed = envelope.parse(line)
    if sealed is None:
        return Rejection(line_id(line), None, Refusal.MALFORMED)
    signature = _signature(sealed)
    if signature is None:
        return _unsigned(line, sealed, Refusal.BAD_SIGNATURE)
    # Only the policy's keys are ever computed with: a stranger's could be of any size.
    signer = door.keys.get(signature.key)
    if signer is None:
        return _unsigned(line, sealed, Refusal.UNKNOWN_SIGNER, sshsig.fingerprint(signature.key))
    if not sshsig.verifies(signature, envelope.signed_bytes(sealed.payload_type, sealed.payload)):
        return _unsigned(line, sealed, Refusal.BAD_SIGNATURE)

    data = canonical.loads(sealed.payload)
    claim = statement.claim_named(data)
    record = envelope.record_id(signature.key, sealed.payload)
    said = statement.decode(data)
    if said is None or sealed.payload_type != envelope.PAYLOAD_TYPE:
        return Rejection(record, claim, Refusal.MALFORMED, signer)
    if not _belongs(said, key):
        return Rejection(record, claim, Refusal.WRONG_TREE, signer)
    body = said.body
    if not may_sign(door, signer, body):
        approval = isinstance(body, Review) and not body.objects
        return Rejection(record, claim, Refusal.DISALLOWED_SIGNER, signer, approval)
    if isinstance(body, Run) and not _ran_as_required(door, body):
        return Rejection(record, claim, Refusal.WRONG_CONDITIONS, signer)
    return Signed(record, signer, said.worktree, said.time, body)
