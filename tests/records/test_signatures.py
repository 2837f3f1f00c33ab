"""SSHSIG, against stock `ssh-keygen` in both directions."""

import base64
import itertools
import subprocess

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding

from ranex_git.records import envelope, sshsig
from ranex_git.records.signer import Signer

from support.records import (
    TOUCHED,
    edwards,
    every_kind_of_key,
    hardware,
    keygen,
    new_key,
    nist,
    rsa_key,
    software,
)

KINDS = [
    ("ed25519",),
    ("ecdsa", "-b", "256"),
    ("ecdsa", "-b", "384"),
    ("ecdsa", "-b", "521"),
    ("rsa", "-b", "2048"),
    ("rsa", "-b", "2048", "-m", "PEM"),
]


def stock_signature(key, *options, namespace="git-ranex"):
    armoured = keygen("-Y", "sign", "-n", namespace, *options, "-f", key, input=b"message")
    return sshsig.parse(base64.b64decode(b"".join(armoured.splitlines()[1:-1])))


def stock_accepts(folder, key, blob, message=b"message"):
    armour = "-----{} SSH SIGNATURE-----\n"
    encoded = base64.b64encode(blob).decode()
    (folder / "sig").write_text(f"{armour.format('BEGIN')}{encoded}\n{armour.format('END')}")
    (folder / "allowed").write_text(f"ada {sshsig.public_line(key)}\n")
    checking = ("-n", "git-ranex", "-I", "ada", "-f", folder / "allowed", "-s", folder / "sig")
    try:
        return b"Good" in keygen("-Y", "verify", *checking, input=message)
    except subprocess.CalledProcessError:
        return False


def we_accept(blob, message=b"message"):
    try:
        return sshsig.verifies(sshsig.parse(blob), message)
    except ValueError:
        return False


@pytest.fixture
def both(tmp_path):
    """Whether a signature's value is good. We and `ssh-keygen` must agree."""

    def accept(key, value, message=b"message"):
        blob = sshsig.assemble(key.public, value)
        ours = we_accept(blob, message)
        assert ours == stock_accepts(tmp_path, key.public, blob, message)
        return ours

    return accept


def parts(key, message=b"message"):
    """The algorithm, the signature proper, and what follows it."""
    return sshsig.unpack(sshsig.parse(key.sign(message)).value, 2)


def test_a_field_that_is_cut_short_is_an_error():
    assert sshsig.unpack(b"\0\0\0\2abc", 1) == [b"ab", b"c"]
    with pytest.raises(ValueError, match="cut short"):
        sshsig.unpack(b"\0\0\0\4abc", 1)


@pytest.mark.parametrize(
    "change",
    [
        lambda blob: b"SSHSIH" + blob[6:],
        lambda blob: blob[:9] + b"\2" + blob[10:],
        lambda blob: blob + b"\0",
        lambda blob: blob[:-1],
        lambda blob: blob.replace(b"sha512", b"sha384"),
        lambda blob: blob.replace(b"git-ranex", b"git-other"),
    ],
)
def test_a_signature_has_our_magic_version_namespace_hash_and_length(tmp_path, change):
    key = software(edwards())
    blob = key.sign(b"message")
    assert we_accept(blob)
    assert not we_accept(change(blob))
    assert not stock_accepts(tmp_path, key.public, change(blob))


@pytest.mark.parametrize("place", range(7))
def test_a_signature_names_its_keys_algorithm_covers_its_message_and_ends(both, place):
    key = every_kind_of_key()[place]
    algorithm, raw, trailer = parts(key)
    value = sshsig.pack(algorithm, raw) + trailer
    assert both(key, value)
    assert not both(key, value, b"massage")
    assert not both(key, value + b"x")
    for other in {b"ssh-rsa", b"rsa-sha2-512", b"ssh-ed25519", b"ecdsa-sha2-nistp256"} - {
        algorithm
    }:
        assert not both(key, sshsig.pack(other, raw) + trailer)


@pytest.mark.parametrize("device", [edwards(), nist()])
@pytest.mark.parametrize(
    ("trailer", "valid"), [(TOUCHED, True), (b"\0" + TOUCHED[1:], False), (TOUCHED[:4], False)]
)
def test_a_hardware_key_must_have_been_touched_and_give_its_counter(device, trailer, valid):
    assert we_accept(hardware(device, trailer).sign(b"message")) is valid


def test_an_ecdsa_signature_is_two_positive_numbers_and_no_more(both):
    key = software(nist())
    while True:
        algorithm, raw, _ = parts(key)
        r, s, _ = sshsig.unpack(raw, 2)
        if len(r) == 33:
            break
    assert both(key, sshsig.pack(algorithm, raw))
    assert not both(key, sshsig.pack(algorithm, raw + b"x"))
    assert not both(key, sshsig.pack(algorithm, sshsig.pack(r[1:], s)))


def test_an_rsa_signature_may_lack_its_leading_zero(both):
    key = software(rsa_key())
    message = next(m for m in map(b"%d".__mod__, itertools.count()) if parts(key, m)[1][0] == 0)
    algorithm, raw, _ = parts(key, message)
    assert both(key, sshsig.pack(algorithm, raw[1:]), message)
    assert not both(key, sshsig.pack(algorithm, b"\0" + raw), message)


@pytest.mark.parametrize(
    ("algorithm", "hash", "valid"),
    [(b"rsa-sha2-256", hashes.SHA256(), True), (b"ssh-rsa", hashes.SHA1(), False)],
)
def test_rsa_with_sha1_is_refused(both, algorithm, hash, valid):
    raw = rsa_key().sign(sshsig.to_sign(b"message"), padding.PKCS1v15(), hash)
    assert both(software(rsa_key()), sshsig.pack(algorithm, raw)) is valid


@pytest.mark.parametrize(("private", "kind"), [(rsa_key(), b"ssh-dss"), (edwards(), b"ssh-other")])
def test_a_key_of_another_kind_verifies_nothing(private, kind):
    key = software(private)
    algorithm, raw, _ = parts(key)
    renamed = sshsig.pack(kind) + sshsig.unpack(key.public, 1)[1] + sshsig.pack(b"")
    for name in algorithm, kind:
        assert not we_accept(sshsig.assemble(renamed, sshsig.pack(name, raw)))


@pytest.mark.parametrize("kind", KINDS)
def test_stock_ssh_keygen_and_we_verify_each_other(tmp_path, kind):
    key = new_key(tmp_path, *kind)
    for options in (), ("-O", "hashalg=sha256"):
        assert sshsig.verifies(stock_signature(key, *options), b"message")
    assert not sshsig.verifies(stock_signature(key), b"massage")
    assert not sshsig.verifies(stock_signature(key, namespace="git"), b"message")

    signer = Signer(str(key))
    assert stock_accepts(tmp_path, signer.public, signer.sign(b"message"))


def test_the_reserved_field_is_ignored(tmp_path):
    key = software(edwards())
    blob = key.sign(b"message")
    blob = blob.replace(sshsig.pack(b"", b"sha512"), sshsig.pack(b"tag", b"sha512"))
    assert b"tag" in blob
    assert we_accept(blob)
    assert stock_accepts(tmp_path, key.public, blob)


def test_an_envelope_is_signed_over_dsses_encoding_of_it(tmp_path):
    key = software(edwards())
    sealed = envelope.parse(envelope.seal('"é"'.encode(), key.public, key.sign))
    encoding = 'DSSEv1 28 application/vnd.in-toto+json 4 "é"'.encode()
    assert stock_accepts(tmp_path, key.public, sealed.signature, encoding)
