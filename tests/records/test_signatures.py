"""SSHSIG, against stock `ssh-keygen` in both directions."""

import base64
import hashlib
import os
import subprocess
import time

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from ranex_git.errors import RanexError
from ranex_git.records import keys, sshsig
from ranex_git.records.signer import Signer, generate

from support.programs import need

KINDS = [
    ("ed25519",),
    ("ecdsa", "-b", "256"),
    ("ecdsa", "-b", "384"),
    ("ecdsa", "-b", "521"),
    ("rsa", "-b", "2048"),
    ("rsa", "-b", "2048", "-m", "PEM"),
]


def keygen(*args, input=b""):
    argv = [need("ssh-keygen"), *map(str, args)]
    return subprocess.run(argv, input=input, capture_output=True, check=True).stdout


def new_key(folder, *kind, passphrase=""):
    keygen("-q", "-t", *kind, "-N", passphrase, "-f", folder / "key")
    return folder / "key"


def stock_signature(key, *options, namespace="git-ranex"):
    armoured = keygen("-Y", "sign", "-n", namespace, *options, "-f", key, input=b"message")
    return sshsig.parse(base64.b64decode(b"".join(armoured.splitlines()[1:-1])))


@pytest.mark.parametrize("kind", KINDS)
def test_stock_ssh_keygen_and_we_verify_each_other(tmp_path, kind):
    key = new_key(tmp_path, *kind)
    for options in (), ("-O", "hashalg=sha256"):
        assert sshsig.verifies(stock_signature(key, *options), b"message")
    assert not sshsig.verifies(stock_signature(key), b"massage")
    assert not sshsig.verifies(stock_signature(key, namespace="git"), b"message")

    signer = Signer(str(key))
    encoded = base64.b64encode(signer.sign(b"message")).decode()
    armour = "-----{} SSH SIGNATURE-----\n"
    (tmp_path / "sig").write_text(f"{armour.format('BEGIN')}{encoded}\n{armour.format('END')}")
    (tmp_path / "allowed").write_text(f"ada {sshsig.public_line(signer.public)}\n")
    checking = ("-n", "git-ranex", "-I", "ada", "-f", tmp_path / "allowed", "-s", tmp_path / "sig")
    assert b"Good" in keygen("-Y", "verify", *checking, input=b"message")


@pytest.mark.parametrize("kind", KINDS[:5:2])
def test_a_signature_must_name_its_keys_algorithm_and_end_there(tmp_path, kind):
    good = stock_signature(new_key(tmp_path, *kind))
    raw = sshsig.unpack(good.value, 2)[1]
    assert not sshsig.verifies(good._replace(value=sshsig.pack(b"ssh-rsa", raw)), b"message")
    assert not sshsig.verifies(good._replace(value=good.value + b"x"), b"message")
    assert not sshsig.verifies(good._replace(namespace=b"git"), b"message")


@pytest.mark.parametrize(("flags", "valid"), [(b"\1", True), (b"\0", False)])
def test_a_hardware_key_must_have_been_touched(flags, valid):
    device, kind = Ed25519PrivateKey.generate(), b"sk-ssh-ed25519@openssh.com"
    key = sshsig.pack(kind, device.public_key().public_bytes_raw(), b"ssh:")
    trailer = flags + (7).to_bytes(4)
    data = hashlib.sha256(sshsig.to_sign(b"message")).digest()
    raw = device.sign(hashlib.sha256(b"ssh:").digest() + trailer + data)
    signature = sshsig.parse(sshsig.assemble(key, sshsig.pack(kind, raw) + trailer))
    assert sshsig.verifies(signature, b"message") is valid


@pytest.fixture
def agent(tmp_path_factory, monkeypatch):
    socket = tmp_path_factory.mktemp("a") / "s"
    process = subprocess.Popen([need("ssh-agent"), "-D", "-a", socket], stdout=subprocess.DEVNULL)
    while not socket.exists():
        time.sleep(0.01)
    monkeypatch.setenv("SSH_AUTH_SOCK", str(socket))
    yield
    process.terminate()
    process.wait()


def answer_with(monkeypatch, folder, passphrase):
    (folder / "ask").write_text(f"#!/bin/sh\necho {passphrase}\n")
    (folder / "ask").chmod(0o755)
    monkeypatch.setenv("SSH_ASKPASS", str(folder / "ask"))
    monkeypatch.setenv("SSH_ASKPASS_REQUIRE", "force")


def test_an_encrypted_key_signs_only_with_its_passphrase(tmp_path, monkeypatch):
    signer = Signer(str(new_key(tmp_path, "ed25519", "-a", "1", passphrase="sesame")))
    answer_with(monkeypatch, tmp_path, "wrong")
    with pytest.raises(RanexError, match="cannot sign"):
        signer.sign(b"message")
    answer_with(monkeypatch, tmp_path, "sesame")
    signature = sshsig.parse(signer.sign(b"message"))
    assert signature.key == signer.public
    assert sshsig.verifies(signature, b"message")


def test_a_key_that_only_the_agent_holds_signs(tmp_path, agent):
    key = new_key(tmp_path, "ed25519")
    subprocess.run(["ssh-add", "-q", key], check=True)
    key.unlink()
    literal = keys.find(
        {"gpg.format": "ssh", "user.signingkey": key.with_suffix(".pub").read_text()}
    )
    for name in f"{key}.pub", literal:
        assert sshsig.verifies(sshsig.parse(Signer(name).sign(b"message")), b"message")


def test_the_key_is_found_in_the_documented_order(monkeypatch):
    assert keys.find({"user.signingkey": "ABCD1234"}) is None
    generate(keys.default_path())
    assert os.stat(keys.default_path()).st_mode & 0o777 == 0o600
    assert keys.find({}) == keys.default_path()
    config = {"gpg.format": "ssh", "user.signingkey": "/git"}
    assert keys.find(config) == "/git"
    config["ranex.key"] = "~/ours"
    assert keys.find(config) == os.path.expanduser("~/ours")
    monkeypatch.setenv("RANEX_KEY", "/passed")
    assert keys.find(config) == "/passed"
    assert keys.find(config, "/given") == "/given"


def test_a_bad_key_gets_a_message_that_never_holds_it(tmp_path):
    (tmp_path / "prose").write_text("not a key at all")
    secret = new_key(tmp_path, "ed25519").read_text()
    for key, message in [
        (None, "no signing key"),
        (str(tmp_path / "gone"), "cannot read"),
        (str(tmp_path / "prose"), "not an SSH key"),
        (secret, "given as text"),
    ]:
        with pytest.raises(RanexError, match=message) as caught:
            Signer(key)
        assert secret.splitlines()[1] not in caught.value.message
