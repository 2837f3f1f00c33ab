"""SSHSIG, the format of `ssh-keygen -Y sign`, in our namespace."""

import binascii
import hashlib
from typing import NamedTuple

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

NAMESPACE = b"git-ranex"
ED25519 = b"ssh-ed25519"
_MAGIC = b"SSHSIG"
_HEADER = _MAGIC + b"\0\0\0\1"
_HASHES = {b"sha512": hashlib.sha512, b"sha256": hashlib.sha256}
_USER_PRESENT = 1


class Signature(NamedTuple):
    key: bytes
    namespace: bytes
    hash: bytes
    value: bytes


def pack(*fields: bytes) -> bytes:
    return b"".join(len(field).to_bytes(4) + field for field in fields)


def unpack(data: bytes, count: int) -> list[bytes]:
    """`count` length-prefixed fields, then whatever follows them."""
    fields, start = [], 0
    for _ in range(count):
        end = start + 4 + int.from_bytes(data[start : start + 4])
        if end > len(data):
            raise ValueError("an SSH field is cut short")
        fields.append(data[start + 4 : end])
        start = end
    return [*fields, data[start:]]


def fingerprint(key: bytes) -> str:
    encoded = binascii.b2a_base64(hashlib.sha256(key).digest(), newline=False)
    return "SHA256:" + encoded.decode().rstrip("=")


def public_line(key: bytes) -> str:
    """A key as a policy or a `.pub` file has it."""
    return (unpack(key, 1)[0] + b" " + binascii.b2a_base64(key, newline=False)).decode()


def to_sign(message: bytes, hash: bytes = b"sha512") -> bytes:
    return _MAGIC + pack(NAMESPACE, b"", hash, _HASHES[hash](message).digest())


def assemble(key: bytes, value: bytes) -> bytes:
    return _HEADER + pack(key, NAMESPACE, b"", b"sha512", value)


def parse(blob: bytes) -> Signature:
    key, namespace, _, hash, value, rest = unpack(blob[len(_HEADER) :], 5)
    if not blob.startswith(_HEADER) or rest or hash not in _HASHES:
        raise ValueError("not an SSH signature")
    return Signature(key, namespace, hash, value)


def _authenticator_data(application: bytes, trailer: bytes, signed: bytes) -> bytes:
    """What a hardware key signs in place of the data itself."""
    if len(trailer) != 5 or not trailer[0] & _USER_PRESENT:
        raise InvalidSignature
    return hashlib.sha256(application).digest() + trailer + hashlib.sha256(signed).digest()


def _check(key: bytes, value: bytes, signed: bytes) -> None:
    kind, material = unpack(key, 1)
    algorithm, raw, trailer = unpack(value, 2)
    if kind.startswith(b"sk-"):
        application = unpack(material, 2 if ED25519 in kind else 3)[-2]
        signed = _authenticator_data(application, trailer, signed)
    elif trailer:
        raise InvalidSignature
    if ED25519 in kind and algorithm == kind:
        Ed25519PublicKey.from_public_bytes(unpack(material, 1)[0]).verify(raw, signed)
    else:
        from ranex_git.records import algorithms  # slow to import, and most keys are Ed25519

        algorithms.check(kind, material, algorithm, raw, signed)


def verifies(signature: Signature, message: bytes) -> bool:
    try:
        _check(signature.key, signature.value, to_sign(message, signature.hash))
    except (InvalidSignature, UnsupportedAlgorithm, ValueError):
        return False
    return signature.namespace == NAMESPACE
