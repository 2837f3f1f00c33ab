"""Real repositories, remotes and keys, driven through the installed command."""

import json
import os
import subprocess

import yaml
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)

CHECK = "grep -q good state.txt"
_KINDS = {
    "ed25519": ed25519.Ed25519PrivateKey.generate,
    "ecdsa": lambda: ec.generate_private_key(ec.SECP256R1()),
    "rsa": lambda: rsa.generate_private_key(65537, 2048),
}


def crashed(done):
    return "\nTraceback" in "\n" + done.stderr or "internal error" in done.stderr


class Clone:
    def __init__(self, world, path):
        self.world = world
        self.path = path

    def call(self, *argv, key=None, env=None, input="", cwd=None):
        """Run a program here. `key` names the signer; the default is `ranex.key`."""
        signer = {"RANEX_KEY": str(self.world.key(key))} if key else {}
        return subprocess.run(
            [str(arg) for arg in argv],
            cwd=cwd or self.path,
            env={**os.environ, **signer, **(env or {})},
            input=input,
            capture_output=True,
            text=True,
            errors="backslashreplace",
            timeout=300,
        )

    def git(self, *args, **options):
        done = self.call("git", *args, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def ranex(self, *args, expect=0, **options):
        """Run `git ranex`. `expect` is its exit code, or None for any."""
        done = self.call("git", "ranex", *args, **options)
        assert not crashed(done), done.stderr
        assert expect in (None, done.returncode), f"{done.returncode}: {done.stdout}{done.stderr}"
        return done

    def verdict(self, *args, **options):
        done = self.ranex("verdict", "--json", *args, expect=None, **options)
        assert done.returncode != 2, done.stderr
        return json.loads(done.stdout)

    def causes(self, *args, **options):
        """The verdict's causes, as {claim: cause}."""
        return {c["claim"]: c["cause"] for c in self.verdict(*args, **options)["causes"]}

    def write(self, files):
        """Write files: text, bytes, a dict as YAML, or None to delete."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            content = yaml.safe_dump(content) if isinstance(content, dict) else content
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files=None, *flags, message="Change", **options):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message, *flags, **options)
        return self.git("rev-parse", "HEAD")

    def push(self, *args, **options):
        return self.call("git", "push", *(args or ("origin", "HEAD:refs/heads/main")), **options)

    def lands(self, *args, **options):
        done = self.push(*args, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    def blocked(self, *args, **options):
        done = self.push(*args, **options)
        assert done.returncode != 0, done.stdout + done.stderr
        assert not crashed(done), done.stderr
        return done.stdout + done.stderr

    def note(self, rev="HEAD^{tree}", ref="evidence"):
        """The lines of a note, as stock git reads them."""
        return self.call("git", "notes", f"--ref=ranex/{ref}", "show", rev).stdout.splitlines()

    def set_note(self, lines, rev="HEAD^{tree}", ref="evidence"):
        self.git("notes", f"--ref=ranex/{ref}", "add", "-f", "-F-", rev, input="\n".join(lines))


class World:
    def __init__(self, root):
        self.root = root
        self.remote = Clone(self, root / "remote.git")

    def key(self, name, kind="ed25519"):
        """The path of a private key, made on first use."""
        path = self.root / "keys" / name
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            key = _KINDS[kind]()
            private = Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption()
            public = key.public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH)
            path.touch(0o600)
            path.write_bytes(key.private_bytes(*private))
            path.with_suffix(".pub").write_text(f"{public.decode()} {name}\n")
        return path

    def public(self, name):
        return self.key(name).with_suffix(".pub").read_text().strip()

    def policy(self, claims=None, signers=("ada",), **gate):
        """A policy as a dict. Ada is the owner; `gate` adds keys to the gate on main."""
        claims = claims or {"tests": {"run": CHECK}}
        return {
            "version": 1,
            "principals": {
                name: {"keys": [self.public(name)], "emails": [f"{name}@example.com"]}
                for name in signers
            },
            "roles": {"owners": ["ada"]},
            "claims": claims,
            "gates": {"main": {"refs": ["refs/heads/main"], "require": list(claims), **gate}},
        }

    def repository(self, name="work", branch="main"):
        """An empty repository whose origin is an empty bare one."""
        outside = Clone(self, self.root)
        outside.git("init", "-q", "--bare", "-b", branch, self.remote.path)
        outside.git("init", "-q", "-b", branch, name)
        clone = Clone(self, self.root / name)
        clone.git("remote", "add", "origin", self.remote.path)
        clone.git("config", "ranex.key", self.key("ada"))
        return clone

    def gated(self, policy=None, files=None, name="work", branch="main", hooks=True):
        """A clone whose remote already holds the policy, with no evidence yet."""
        clone = self.repository(name, branch)
        start = {"state.txt": "good\n", ".ranex/policy.yaml": policy or self.policy()}
        clone.commit({**start, **(files or {})}, message="Start")
        clone.git("push", "-q", "-u", "origin", branch)
        clone.git("config", "ranex.branch", branch)
        if hooks:
            clone.ranex("install")
        return clone

    def clone(self, name, *flags, key="ada", hooks=True):
        Clone(self, self.root).git("clone", "-q", *flags, self.remote.path.as_uri(), name)
        clone = Clone(self, self.root / name)
        clone.git("config", "ranex.key", self.key(key))
        if hooks:
            clone.ranex("install")
        return clone
