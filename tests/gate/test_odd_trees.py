"""Trees that git accepts and never writes must not slip a change past the gate."""

import pytest

from support.gating import POLICY, no_verdict
from support.world import CHECK


def with_entry(clone, mode, name, oid):
    """A child of HEAD whose root folder has one more entry, ahead of the others."""
    entries = [(mode, name, oid)]
    for row in clone.git("ls-tree", "HEAD").splitlines():
        held, _, blob, path = row.split()
        entries.append((held.lstrip("0"), path, blob))
    raw = b"".join(f"{m} {n}\0".encode() + bytes.fromhex(o) for m, n, o in entries)
    clone.write({".git/raw": raw})
    tree = clone.git("hash-object", "--literally", "-wt", "tree", ".git/raw")
    return clone.git("commit-tree", "-m", "Odd", "-p", "HEAD", tree)


def folder(clone, name, content):
    blob = clone.git("hash-object", "-w", "--stdin", input=content)
    return blob, clone.git("mktree", input=f"100644 blob {blob}\t{name}\n")


@pytest.mark.parametrize("name", [POLICY, ".ranex/check.sh", ".ranex"])
def test_a_slash_in_a_name_or_a_second_folder_does_not_escape_the_owners(world, name):
    clone = world.gated(world.policy(signers=("ada", "bob")))
    weak = (clone.path / POLICY).read_text().replace(CHECK, "'true'")
    blob, tree = folder(clone, "policy.yaml", weak)
    odd = with_entry(clone, *(("100644", name, blob) if "/" in name else ("40000", name, tree)))
    assert "malformed" in no_verdict(clone, "run", odd, key="bob")
    clone.blocked("origin", f"{odd}:refs/heads/main")
    plain = with_entry(clone, "100644", ".plain", blob)
    clone.ranex("run", plain, key="bob")
    clone.lands("origin", f"{plain}:refs/heads/main")


def test_a_folder_with_an_unusual_mode_is_among_the_inputs(world):
    claim = {"run": "! grep -r --include='*.txt' bad .", "inputs": ["**/*.txt"]}
    clone = world.gated(world.policy({"tests": claim}), hooks=False)
    for content, code in (("bad", 1), ("fine", 0)):
        odd = with_entry(clone, "40755", ".odd", folder(clone, "a.txt", content)[1])
        clone.ranex("run", odd, expect=code)
