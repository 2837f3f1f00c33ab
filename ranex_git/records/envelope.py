"""A record's line: a DSSE envelope with one SSH signature."""

import binascii
import hashlib
from collections.abc import Callable
from typing import NamedTuple

from ranex_git import canonical
from ranex_git.records import sshsig

PAYLOAD_TYPE = "application/vnd.in-toto+json"
MAX_BRACKETS = 500  # an envelope has three
_URL_SAFE = bytes.maketrans(b"-_", b"+/")


class Envelope(NamedTuple):
    payload_type: str
    payload: bytes
    signature: bytes  # empty if it does not have exactly one that can be decoded


def _encode(data: bytes) -> str:
    return binascii.b2a_base64(data, newline=False).decode()


def _decode(text: str) -> bytes:
    try:
        return binascii.a2b_base64(text.encode().translate(_URL_SAFE), strict_mode=True)
    except ValueError:
        return b""


def unverified(content: bytes) -> object:
    """JSON that anyone may have written, or None.

    Deep nesting would parse or not by the room left on the stack, and empty lists fill memory.
    """
    brackets = content.count(b"[") + content.count(b"{")
    return None if brackets > MAX_BRACKETS else canonical.loads(content)


def signed_bytes(payload_type: str, payload: bytes) -> bytes:
    """DSSE's pre-authentication encoding."""
    kind = payload_type.encode("utf-8", "replace")
    return b"DSSEv1 %d %s %d %s" % (len(kind), kind, len(payload), payload)


def record_id(key: bytes, payload: bytes) -> str:
    """The same however the envelope is spelt, and for any valid signature."""
    return hashlib.sha256(sshsig.pack(key) + payload).hexdigest()[:40]


def seal(payload: bytes, key: bytes, sign: Callable[[bytes], bytes]) -> bytes:
    signature = sign(signed_bytes(PAYLOAD_TYPE, payload))
    signatures = [{"keyid": sshsig.fingerprint(key), "sig": _encode(signature)}]
    return canonical.dumps(
        {"payloadType": PAYLOAD_TYPE, "payload": _encode(payload), "signatures": signatures}
    )


def parse(line: bytes) -> Envelope | None:
    match unverified(line):
        case {"payloadType": str(kind), "payload": str(text), **rest} if payload := _decode(text):
            match rest:
                case {"signatures": [{"sig": str(signature)}]}:
                    return Envelope(kind, payload, _decode(signature))
            return Envelope(kind, payload, b"")
    return None
