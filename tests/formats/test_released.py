"""What each release stored is still read whole, and still replays."""

import json
from pathlib import Path

import pytest

from support.sharing import all_lines, audit
from support.world import Clone

BUNDLES = sorted(Path(__file__).parent.glob("*.bundle"))


@pytest.mark.parametrize("bundle", BUNDLES, ids=lambda path: path.stem)
def test_a_released_repository_still_replays(world, bundle):
    Clone(world, world.root).git("clone", "-q", bundle, "old")
    old = Clone(world, world.root / "old")
    old.ranex("sync", "--fetch-only")
    old.ranex("policy", "check")
    assert [landing["basis"] for landing in audit(old)["landings"]] == [
        *("bootstrap", "base", "base", "amendment")
    ]
    replayed, kinds = [], set()
    for commit in old.git("rev-list", "main").split():
        replayed += json.loads(old.ranex("replay", commit, "--json").stdout)
        base = ("--base", f"{commit}~") if old.git("log", "-1", "--format=%P", commit) else ()
        assert old.verdict(commit, *base)["outcome"] == "PASS"
        shown = json.loads(old.ranex("show", commit, *base, "--json").stdout)
        assert shown["rejections"] == []
        kinds |= {record["kind"] for record in shown["records"]}
    assert kinds == {"run", "submission", "review", "excuse", "acceptance"}
    assert len(replayed) == len(all_lines(old, "refs/notes/ranex/verdicts"))
    assert {one["outcome"] for one in replayed} == {"PASS", "FAIL"}


def test_the_first_release_has_its_bundle():
    assert "0.1.0" in [path.stem for path in BUNDLES]
