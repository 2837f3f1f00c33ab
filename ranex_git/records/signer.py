"""Signing with an SSH key: in process if it is a plain file, otherwise through `ssh-keygen`."""

import binascii
import os
from contextlib import suppress

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from ranex_git.errors import RanexError
from ranex_git.records import algorithms, envelope, sshsig, statement
from ranex_git.records.keys import LITERAL
from ranex_git.text import decode

MAX_KEY_BYTES = 1 << 16
_OPENSSH = b"openssh-key-v1\0"
_FIX = "give an SSH key with --key, RANEX_KEY or `git config ranex.key`, or run `git ranex init`"
_Private = ed25519.Ed25519PrivateKey | ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey


def _dearmour(content: bytes) -> bytes:
    return binascii.a2b_base64(b"".join(content.strip().splitlines()[1:-1]))


def _line(key: _Private) -> bytes:
    form = serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH
    return key.public_key().public_bytes(*form)


def _read(path: str) -> bytes:
    if "PRIVATE KEY" in path:
        raise RanexError("the signing key was given as text", "give the path of a file that has it")
    try:
        with open(path, "rb") as file:
            return file.read(MAX_KEY_BYTES)
    except OSError as error:
        raise RanexError(f"cannot read the signing key {path}: {error.strerror}", _FIX) from None


def _private(content: bytes) -> _Private | None:
    """None for a key that needs a passphrase, an agent or hardware."""
    openssh = b"OPENSSH PRIVATE KEY" in content
    load = serialization.load_ssh_private_key if openssh else serialization.load_pem_private_key
    with suppress(ValueError, TypeError, UnsupportedAlgorithm):
        key = load(content, None)
        return key if isinstance(key, _Private) else None
    return None


def _public(content: bytes) -> bytes:
    if b"OPENSSH PRIVATE KEY" in content:  # even an encrypted one has its public half in the clear
        after_cipher = sshsig.unpack(_dearmour(content).removeprefix(_OPENSSH), 3)[-1]
        return sshsig.unpack(after_cipher[4:], 1)[0]
    kind, encoded, *_ = content.split()
    key = binascii.a2b_base64(encoded)
    if sshsig.unpack(key, 1)[0] != kind:
        raise ValueError(kind)
    return key


class Signer:
    def __init__(self, key: str | None) -> None:
        if key is None:
            raise RanexError("there is no signing key", _FIX)
        if os.path.isfile(key.removesuffix(".pub")):
            key = key.removesuffix(".pub")
        self.key = key
        content = key.removeprefix(LITERAL).encode() if key.startswith(LITERAL) else _read(key)
        self._private = _private(content)
        try:
            self.public = _public(_line(self._private) if self._private else content)
        except ValueError:
            raise RanexError(f"{key} is not an SSH key", _FIX) from None

    @property
    def in_the_clear(self) -> bool:
        """Whoever can read its file can sign with it."""
        return self._private is not None

    def seal(self, said: statement.Statement) -> tuple[str, bytes]:
        """A record's id and its line."""
        payload = statement.encode(said)
        line = envelope.seal(payload, self.public, self.sign)
        return envelope.record_id(self.public, payload), line

    def sign(self, message: bytes) -> bytes:
        if self._private is None:
            return self._through_ssh_keygen(message)
        data = sshsig.to_sign(message)
        if isinstance(self._private, ed25519.Ed25519PrivateKey):
            value = sshsig.pack(sshsig.ED25519, self._private.sign(data))
        else:
            value = algorithms.sign(self._private, sshsig.unpack(self.public, 1)[0], data)
        return sshsig.assemble(self.public, value)

    def _through_ssh_keygen(self, message: bytes) -> bytes:
        import subprocess
        import tempfile

        fix = "add the key to your agent with `ssh-add`, or use a terminal"
        with tempfile.TemporaryDirectory() as folder:
            # The message goes in a file: ssh-keygen may ask for a passphrase on its input.
            data, literal = os.path.join(folder, "record"), os.path.join(folder, "key.pub")
            for path, content in (
                (data, message),
                (literal, sshsig.public_line(self.public).encode()),
            ):
                with open(path, "wb") as file:
                    file.write(content)
            key = literal if self.key.startswith(LITERAL) else self.key
            argv = ["ssh-keygen", "-Y", "sign", "-n", sshsig.NAMESPACE.decode(), "-f", key, data]
            try:
                done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True)
            except FileNotFoundError:
                raise RanexError(f"{self.key} needs ssh-keygen", "install OpenSSH") from None
            if done.returncode:
                raise RanexError(f"cannot sign with {self.key}: {decode(done.stderr).strip()}", fix)
            return _dearmour(_read(data + ".sig"))


def generate(path: str) -> None:
    """Make an Ed25519 key that only this user can read, and its `.pub`. Nothing is overwritten."""
    key = ed25519.Ed25519PrivateKey.generate()
    form = serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH
    os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(key.private_bytes(*form, serialization.NoEncryption()))
    with open(path + ".pub", "wb") as file:
        file.write(_line(key) + b"\n")
