"""Three trivial checks, beside in-toto, pre-commit and prek"""

import shutil
import subprocess
from pathlib import Path

import yaml
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from in_toto.models.layout import Layout, Step
from in_toto.models.metadata import Metablock
from securesystemslib.signer import CryptoSigner

from suite.projects import CHECKS, Project, spread
from suite.timing import Work, compare, ratio


def in_toto(project: Project) -> Work:
    """Three signed steps that record the files, and no inspection."""
    folder = project.root / "in-toto"
    shutil.copytree(project.path / "src", folder / "src")
    key, pem = Ed25519PrivateKey.generate(), serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    public = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
    (folder / "key.pem").write_bytes(private)
    (folder / "key.pub").write_bytes(public)
    signer, layout = CryptoSigner(key), Layout()
    keyid = signer.public_key.keyid
    layout.add_functionary_key({**signer.public_key.to_dict(), "keyid": keyid})
    for name in CHECKS:
        rules = {"expected_materials": [["ALLOW", "*"]], "expected_products": [["ALLOW", "*"]]}
        layout.steps.append(Step(name=name, pubkeys=[keyid], expected_command=["true"], **rules))
        recording = ["-n", name, "--signing-key", "key.pem", "-m", "src", "-p", "src"]
        subprocess.run(["in-toto-run", *recording, "--", "true"], cwd=folder, check=True)
    signed = Metablock(signed=layout)
    signed.create_signature(signer)
    signed.dump(str(folder / "root.layout"))
    return Work(folder, ["in-toto-verify", "-l", "root.layout", "--verification-keys", "key.pub"])


def pre_commit_config(hooks: dict[str, dict[str, object]]) -> dict[str, str]:
    common = {"language": "system", "pass_filenames": False}
    local = [{"id": name, "name": name, **common, **hook} for name, hook in hooks.items()]
    return {
        ".pre-commit-config.yaml": yaml.safe_dump({"repos": [{"repo": "local", "hooks": local}]})
    }


def _measure(folder: Path, size: int) -> None:
    print(f"\n{size:,} files")
    files = spread(size) | pre_commit_config({name: {"entry": "true"} for name in CHECKS})
    ours, stale, theirs = (Project(folder / name, files) for name in ("ours", "stale", "theirs"))
    ours.prove()
    stale.prove()
    stale.edit()
    theirs.git("ranex", "uninstall")
    subprocess.run(
        ["pre-commit", "install", "-t", "pre-push"], cwd=theirs.path, capture_output=True
    )
    theirs.edit()
    t = compare(
        {
            "verdict": ours.ranex("verdict"),
            "verdict, stale": stale.ranex("verdict", exit=3),
            "verdict, stale, --json with its proof": stale.ranex("verdict", "--json", exit=3),
            "run, nothing to do": ours.ranex("run"),
            "in-toto-verify": in_toto(ours),
        }
    )
    verdict = t["verdict"].seconds
    ratio(
        "in-toto-verify / verdict",
        t["in-toto-verify"].seconds / verdict,
        least=2 + 13 * (size > 200),
    )
    ratio("blocked / passing", t["verdict, stale, --json with its proof"].seconds / verdict, 1.3)
    ratio("idle run / verdict", t["run, nothing to do"].seconds / verdict, 1.3)
    hook = [".git/hooks/pre-push", "origin", str(theirs.remote)]
    t = compare(
        {
            "pre-push, recorded and shared": ours.pre_push(),
            "pre-commit's pre-push": Work(theirs.path, hook, 0, theirs.push_line),
            "run, new commit": ours.ranex("run", prepare=ours.edit),
            "pre-commit run --all-files": Work(theirs.path, ["pre-commit", "run", "--all-files"]),
            "prek run --all-files": Work(theirs.path, ["prek", "run", "--all-files"]),
        },
        rounds=15,
    )
    pushing, their_pushing, running, their_running, prek = (one.seconds for one in t.values())
    ratio("pre-push / pre-commit's", pushing / their_pushing, 1 if size == 200 else 0.5)
    ratio("run / pre-commit", running / their_running, 1.5)
    ratio("run / prek", running / prek)


def measure(folder: Path) -> None:
    for size in 200, 20_000:
        _measure(folder / str(size), size)
