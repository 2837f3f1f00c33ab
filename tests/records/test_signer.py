"""Finding a key, and signing with it however it is kept."""

import os
import subprocess
import time

import pytest

from ranex_git.errors import RanexError
from ranex_git.records import keys, sshsig
from ranex_git.records.signer import Signer, generate

from support.programs import need
from support.records import new_key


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
    public = (tmp_path / "key.pub").read_text()
    (tmp_path / "mislabelled").write_text(public.replace("ssh-ed25519", "ssh-rsa"))
    for key, message in [
        (None, "no signing key"),
        (str(tmp_path / "gone"), "cannot read"),
        (str(tmp_path / "prose"), "not an SSH key"),
        (str(tmp_path / "mislabelled"), "not an SSH key"),
        (secret, "given as text"),
    ]:
        with pytest.raises(RanexError, match=message) as caught:
            Signer(key)
        assert secret.splitlines()[1] not in caught.value.message


def test_a_key_that_needs_ssh_keygen_says_so_when_there_is_none(tmp_path, monkeypatch):
    signer = Signer(str(new_key(tmp_path, "ed25519", "-a", "1", passphrase="sesame")))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(RanexError, match="needs ssh-keygen"):
        signer.sign(b"message")


def test_every_key_file_that_we_know_of_is_private(tmp_path, monkeypatch):
    ours, judge, passed = (str(tmp_path / name) for name in ("a", "b", "c"))
    for path in ours, judge, passed:
        generate(path)
    monkeypatch.setenv("RANEX_JUDGE_KEY", passed)
    config = {"ranex.key": str(tmp_path / "gone"), "ranex.judgekey": judge + ".pub"}
    config |= {"gpg.format": "ssh", "user.signingkey": "ssh-ed25519 AAAA"}
    assert keys.private_paths(config, ours) == (ours, judge, passed)
