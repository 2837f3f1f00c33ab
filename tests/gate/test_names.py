"""Odd names and odd settings change nothing."""

import os

import pytest

from support.gating import BAD, GOOD, cause, follow, proven
from support.world import CHECK, Clone

LATIN = os.fsdecode(b"caf\xe9")
NAMES = ["with space", "line\nbreak", "-dash", LATIN, "é\x1b[31m"]


def test_odd_paths_are_protected_selected_and_shown_safely(world):
    claims = {"tests": {"run": "test $(find . -name file -printf x) = xxxxx", "inputs": ["*/file"]}}
    clone = world.gated(world.policy(claims, protect={"*/file": ["owners"]}))
    clone.commit({f"{name}/file": "" for name in NAMES})
    clone.ranex("run", expect=3)
    assert cause(clone)["detail"]["counts"] == {"paths": len(NAMES)}
    said = clone.blocked()
    assert "\x1b" not in said and "line\nbreak" not in said
    follow(clone, said)
    clone.lands()


def test_a_check_that_changes_odd_paths_fails(world):
    claims = {"tests": {"run": 'for f in ./*/file; do echo x >> "$f"; done'}}
    clone = world.gated(world.policy(claims), {f"{name}/file": "" for name in NAMES}, hooks=False)
    assert "\x1b" not in clone.ranex("run", expect=1).stdout
    assert cause(clone)["detail"]["counts"] == {"modified": len(NAMES)}


@pytest.mark.parametrize("name", ["line\nbreak", f"-{LATIN}"])
def test_a_repository_in_an_odd_folder(world, name):
    clone = world.gated(name=f"./{name}")
    clone.commit(BAD)
    clone.ranex("run", expect=1)
    assert "FAIL" in clone.blocked()
    proven(clone)
    clone.lands()


@pytest.mark.parametrize("name", ["-dash", LATIN, "no\u00a0break\u2028"])
def test_an_odd_ref_is_gated_and_its_history_kept(world, name):
    clone = world.gated(world.policy(refs=["refs/heads/*"]))
    ref = f"refs/heads/{name}"
    clone.git("update-ref", ref, clone.commit(GOOD))
    assert "NOT_PROVEN" in clone.blocked("origin", f"{ref}:{ref}")
    clone.ranex("run", f"--target={name}", "--", name)
    clone.lands("origin", f"{ref}:{ref}")
    assert "deletes" in clone.blocked("origin", f":{ref}")
    clone.ranex("excuse", "history", "--delete", f"--target={name}", "--reason", "Done")
    clone.lands("origin", f":{ref}")


def test_settings_cannot_hide_a_change_from_a_subfolder(world):
    guarded = {"café": ["owners"], "vendor": ["owners"]}
    policy = world.policy({"tests": {"run": CHECK, "inputs": ["state.txt"]}}, protect=guarded)
    clone = world.gated(policy, {"below/file": ""})
    clone.write({"café": "", "below/file": "changed"})
    clone.git("add", "-A")
    clone.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor")
    clone.git("commit", "-qm", "Change")
    clone.ranex("run", expect=3)
    plain = clone.verdict()
    assert plain["causes"][0]["detail"]["paths"] == ["café", "vendor"]
    for setting in (
        *("diff.relative=true", "diff.ignoreSubmodules=all", "diff.orderFile=/nonexistent"),
        *("core.quotePath=true", "core.abbrev=4", "diff.renames=copies", "color.ui=always"),
        *("log.showSignature=true", "i18n.logOutputEncoding=UTF-16", "diff.external=false"),
        *("submodule.vendor.ignore=all", "core.notesRef=refs/notes/other", "log.date=relative"),
    ):
        clone.git("config", *setting.split("="))
    below = Clone(world, clone.path / "below")
    assert below.verdict() == plain
    follow(below, below.blocked())
    below.lands()
