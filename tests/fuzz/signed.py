"""Targets for what comes out of notes: signatures, envelopes, statements and recorded verdicts."""

import base64
import hashlib
import json
from functools import cache

import jsonschema
from cryptography.hazmat.primitives.asymmetric import utils
from fuzz.damage import Target

from ranex_git import canonical, schema
from ranex_git.gate import recorded
from ranex_git.kernel.records import Rejection, Review, Run, Submission, Unknown
from ranex_git.policy.model import Claim
from ranex_git.records import envelope, sshsig, statement
from ranex_git.records.admission import Door, admit

from support.records import BODIES, CHANGE, OTHER, TREE, every_kind_of_key

MESSAGE = b"message"


@cache
def _signatures():
    return [key.sign(MESSAGE) for key in every_kind_of_key()]


def _meaning(signature):
    """What is left of a signature without the spellings that OpenSSH also accepts."""
    algorithm, raw, trailer = sshsig.unpack(signature.value, 2)
    if b"ecdsa" in algorithm:
        r, s, rest = sshsig.unpack(raw, 2)
        raw = utils.encode_dss_signature(*(int.from_bytes(n, signed=True) for n in (r, s))) + rest
    elif b"rsa" in algorithm:
        raw = raw.lstrip(b"\0")
    return signature._replace(value=(algorithm, raw, trailer))


def _signature(blob):
    try:
        signature = sshsig.parse(blob)
    except ValueError:
        return False
    key, namespace, reserved, hash, value, _ = sshsig.unpack(blob[10:], 5)
    assert signature == (key, namespace, hash, value)
    assert blob == b"SSHSIG\0\0\0\1" + sshsig.pack(key, namespace, reserved, hash, value)
    if key not in _door().keys or not sshsig.verifies(signature, MESSAGE):
        return False
    assert _meaning(signature) in [_meaning(sshsig.parse(made)) for made in _signatures()]
    assert not sshsig.verifies(signature, MESSAGE + b".")
    return True


def _signature_value(value):
    """Damage inside a signature seldom leaves the outer lengths right, so wrap it afresh."""
    keys = [key.public for key in every_kind_of_key()]
    return any([_signature(sshsig.assemble(key, value)) for key in keys])  # noqa: C419


def _signature_seeds():
    return [*_signatures(), *(sshsig.parse(blob).value for blob in _signatures())]


@cache
def _door():
    keys = {key.public: f"p{place}" for place, key in enumerate(every_kind_of_key())}
    claims = {"tests": Claim("tests", ("true",), digest="d", fresh=True, by=frozenset({"p0"}))}
    return Door(keys, frozenset({"p0"}), frozenset({"p0"}), claims)


@cache
def _payloads():
    return [statement.encode(statement.Statement((TREE, CHANGE), "w", "t", b)) for b in BODIES]


@cache
def _lines():
    first, *others = every_kind_of_key()
    pairs = [(first, each) for each in _payloads()] + [(key, _payloads()[3]) for key in others]
    return [envelope.seal(payload, key.public, key.sign) for key, payload in pairs]


@cache
def _genuine():
    return {admit(line, TREE, _door()) for line in _lines()}


def _unaltered(line):
    result = admit(line, TREE, _door())
    hash(result)
    if isinstance(result, Rejection):
        assert result.claim is None or 0 < len(result.claim) <= 100
        return False
    assert result in _genuine()
    return True


def _forged(payload):
    """Anyone can put a payload of their own under a genuine signature."""
    fields = {**json.loads(_lines()[0]), "payload": base64.b64encode(payload).decode()}
    assert _unaltered(canonical.dumps(fields)) == (payload == _payloads()[0])


def _leaves(value):
    return [x for item in value for x in _leaves(item)] if isinstance(value, tuple) else [value]


def _validly_signed(payload):
    key = every_kind_of_key()[0]
    line = envelope.seal(payload, key.public, key.sign)
    result = admit(line, TREE, _door())
    hash(result)
    if isinstance(result, Rejection):
        return False
    assert result.id == hashlib.sha256(sshsig.pack(key.public) + payload).hexdigest()[:40]
    data, body = json.loads(payload), result.body
    assert data["_type"] == statement.TYPE
    assert any(TREE in subject["digest"].values() for subject in data["subject"])
    if isinstance(body, Unknown):
        return False
    said = statement.decode(data)
    assert statement.decode(json.loads(statement.encode(said))) == said
    assert all(type(leaf) in (str, int, bool, type(None)) for leaf in _leaves(body))
    if isinstance(body, Run):
        assert said.keys[0] == TREE
        assert body.fresh or (body.claim, body.definition) != ("tests", "d")
        assert not body.passed or data["predicate"]["exit"] == 0
    if isinstance(body, Review | Submission):
        assert body.binding.tree == said.keys[0]
    return True


def _envelope(data):
    """The input is tried as a line, as an outsider's payload, and as a principal's."""
    _forged(data)
    return _unaltered(data) | _validly_signed(data)


def _verdict_seeds():
    question = dict.fromkeys(("commit", "tree", "base", "base_tree", "policy"), TREE)
    question |= {"target": "refs/heads/main", "branch": "refs/heads/main", "basis": "base"}
    verdict = dict.fromkeys(("time", "worktree", "rules", "digest"), "x")
    verdict |= {"target_at": None}
    verdict |= {"version": 1, "outcome": "FAIL", "self_approval": False, "judged": True}
    verdict |= {"lines": {TREE: ["a"]}, "lineage": {"authors": ["a"]}, "proof": {}}
    verdict["causes"] = [{"claim": "tests", "cause": "failed", "detail": {"exit": 1}}]
    return [
        canonical.dumps({**verdict, "question": {**question, "landed": False, "update": update}})
        for update in (None, {"ref": "refs/tags/v1", "old": OTHER, "new": None})
    ]


def _verdict(line):
    found = recorded.decode(line)
    if found is None:
        return False
    data = json.loads(line)
    jsonschema.Draft202012Validator(schema.validator("recorded").root).validate(data)
    asked = found.question._asdict()
    asked["update"] = asked["update"] and asked["update"]._asdict()
    assert data["question"].items() <= asked.items()
    assert found.decided["outcome"] == data["outcome"]
    hash((found.question, found.digest, found.time, *found.decided["causes"]))
    return True


TARGETS = {
    "signatures": Target(
        lambda data: _signature(data) | _signature_value(data),
        _signature_seeds,
        (b"\0\0\0\0", b"\0\0\0\1", b"\xff" * 4, b"sha256", b"ssh-rsa", b"rsa-sha2-256", b"sk-"),
    ),
    "envelopes": Target(_envelope, lambda: [*_lines(), *_payloads()], (b"==", b'"sig":', b".0")),
    "verdicts": Target(_verdict, _verdict_seeds),
}
