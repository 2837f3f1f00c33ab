"""Checking the SSH public keys of a policy. No message repeats a key: it may be a private one."""

import base64
import re

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPublicKey

from ranex_git.documents import Document, located
from ranex_git.documents.tree import Fault, Path, line_at

TYPES = (
    "ssh-ed25519",
    "ecdsa-sha2-nistp256",
    "ecdsa-sha2-nistp384",
    "ecdsa-sha2-nistp521",
    "ssh-rsa",
    "sk-ssh-ed25519@openssh.com",
    "sk-ecdsa-sha2-nistp256@openssh.com",
)
MIN_RSA_BITS = 2048

_PASTE = "paste the whole line of the .pub file; `git ranex key` prints yours"
_REPLACE = "make a new key with `ssh-keygen -t ed25519`"
# A header alone is no key: a claim may well search for one.
_PRIVATE = (
    r"PRIVATE KEY-----(?:\s|\\n){1,200}+(?:[A-Za-z0-9+/]{40}|Proc-Type)"
    r"|b3BlbnNzaC1rZXktdjEA[A-Za-z0-9+/]{20}"
)


def refuse_private(text: str, name: str) -> None:
    if found := re.search(_PRIVATE, text):
        line = line_at(text, found.start())
        fix = f"remove it, and replace the key if this file was committed or shared; {_PASTE}"
        raise located(name, Fault(line, "holds a private key", fix))


def _type_problem(kind: str) -> tuple[str, str]:
    if kind.endswith("-cert-v01@openssh.com"):
        return "is a certificate, not a key", _PASTE
    if kind == "ssh-dss":
        return "is a DSA key, which is not supported", _REPLACE
    return f"is not an SSH public key of a supported type ({', '.join(TYPES)})", _PASTE


def identity(document: Document, where: Path, line: str) -> bytes:
    """What is equal for all spellings of one key."""
    kind, encoded, *comment = [*line.split(), "", ""]
    if kind not in TYPES:
        raise document.error(where, *_type_problem(kind))
    if any(word in TYPES and comment[at + 1].startswith("AAAA") for at, word in enumerate(comment)):
        raise document.error(where, "holds more than one key", "give each its own list entry")
    try:
        blob = base64.b64decode(encoded, validate=True)
        key = serialization.load_ssh_public_key(f"{kind} {encoded}".encode())
    except (ValueError, NotImplementedError, UnsupportedAlgorithm):
        raise document.error(where, f"is a damaged or incomplete {kind} key", _PASTE) from None
    if isinstance(key, RSAPublicKey) and key.key_size < MIN_RSA_BITS:
        message = f"is an RSA key of {key.key_size} bits; at least {MIN_RSA_BITS} are needed"
        raise document.error(where, message, _REPLACE)
    written = key.public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
    if not kind.startswith("sk-") and base64.b64decode(written.split()[1]) != blob:
        raise document.error(where, "is not encoded as OpenSSH writes it", _PASTE)
    return written
