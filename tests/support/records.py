"""A record of each kind, and a key of each kind, hardware ones included."""

import base64
import hashlib
import subprocess
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from ranex_git.kernel import records
from ranex_git.kernel.records import Binding, Grade, Listing, Update
from ranex_git.records import algorithms, sshsig

from support.programs import need

TREE, OTHER, CHANGE = "a" * 40, "b" * 40, "c" * 40
BINDING = Binding(TREE, OTHER, "refs/heads/main", "sha256:0", None)
RUN = records.Run("tests", "d", OTHER, 0)
BODIES = [
    RUN,
    records.Run("tests", "d", TREE, None, True, True, 5, *[Listing(2, ("é",), TREE)] * 4, "empty"),
    records.Unlisted("tests", "d"),
    records.Submission(BINDING._replace(intent=OTHER), (TREE,), "chat"),
    records.Review(BINDING, True, (Grade("k", "PASS", ("a:1",), "c"),), ("**",), ("x",), "c"),
    records.Acceptance(OTHER),
    records.Excuse("tests", "why", (TREE,), Listing(1, ("t",)), OTHER, Update("r", TREE, None)),
]
TOUCHED = b"\1\0\0\0\7"  # a hardware key's flags and counter


class Key(NamedTuple):
    public: bytes
    sign: Callable[[bytes], bytes]


def keygen(*args, input=b""):
    argv = [need("ssh-keygen"), *map(str, args)]
    return subprocess.run(argv, input=input, capture_output=True, check=True).stdout


def new_key(folder, *kind, passphrase=""):
    keygen("-q", "-t", *kind, "-N", passphrase, "-f", folder / "key")
    return folder / "key"


def _public(private):
    line = private.public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH)
    return base64.b64decode(line.split()[1])


def _value(private, kind, data):
    if isinstance(private, ed25519.Ed25519PrivateKey):
        return sshsig.pack(kind, private.sign(data))
    return algorithms.sign(private, kind, data)


def software(private):
    public = _public(private)
    kind = sshsig.unpack(public, 1)[0]
    return Key(
        public, lambda text: sshsig.assemble(public, _value(private, kind, sshsig.to_sign(text)))
    )


def hardware(private, trailer=TOUCHED):
    """Signs as a FIDO authenticator does (OpenSSH's PROTOCOL.u2f)."""
    plain, material = sshsig.unpack(_public(private), 1)
    kind = b"sk-%s@openssh.com" % plain
    public = sshsig.pack(kind) + material + sshsig.pack(b"ssh:")

    def sign(message):
        application, data = (hashlib.sha256(x).digest() for x in (b"ssh:", sshsig.to_sign(message)))
        return sshsig.assemble(
            public, _value(private, kind, application + trailer + data) + trailer
        )

    return Key(public, sign)


def edwards(seed=1):
    return ed25519.Ed25519PrivateKey.from_private_bytes(seed.to_bytes(32))


def nist(curve=ec.SECP256R1):
    return ec.derive_private_key(1234, curve())


@cache
def rsa_key():
    return rsa.generate_private_key(65537, 2048)


@cache
def every_kind_of_key():
    curves = map(nist, (ec.SECP256R1, ec.SECP384R1, ec.SECP521R1))
    plain = [edwards(), *curves, rsa_key()]
    return [*map(software, plain), hardware(edwards(2)), hardware(nist())]
